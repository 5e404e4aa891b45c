//! What differs between the languages with braces. The kinds of node and their fields are those in
//! each grammar's `node-types.json`.

/// The syntax of one language.
pub struct Table {
    pub(crate) grammar: fn() -> tree_sitter::Language,
    pub(crate) dialect: Dialect,
    /// The operators of several characters besides those of C, the longest first.
    pub(crate) operators: &'static [&'static str],
    /// Its keywords, with spaces between them.
    pub keywords: &'static str,
    /// The words that start an import.
    pub(crate) imports: &'static [&'static str],

    /// The kind of a list of statements in braces.
    pub(crate) block: &'static str,
    /// The kinds of a `switch`'s parts, which hold statements too.
    pub(crate) cases: &'static [&'static str],
    pub(crate) numbers: &'static [&'static str],
    /// The kinds whose `body` runs when they are called.
    pub(crate) functions: &'static [&'static str],
    /// The other kinds that end the variables which are declared in them, besides a block.
    pub(crate) scopes: &'static [&'static str],
    /// A kind, and the field in which an identifier declares a variable. An empty one is any.
    pub(crate) declarations: &'static [(&'static str, &'static str)],

    /// What reads the clock or entropy, as tokens with spaces between them.
    pub(crate) chance: &'static [&'static str],
    /// What ends the process or speaks to the system, which the paper's pairs may not.
    pub system_calls: &'static [&'static str],
    /// What reads standard input.
    pub input: &'static [&'static str],
    /// What prints.
    pub output: &'static [&'static str],
    /// What stands after a function in a model's text, and is no part of a solution.
    pub after_function: &'static [&'static str],
}

/// The rules of the lexer that only one language has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// It has text blocks.
    Java,
    /// It has templates and regular expressions, and a line break may end a statement.
    JavaScript,
    /// It has raw strings, quotes in numbers, and lines for the preprocessor.
    Cpp,
}

pub static JAVA: Table = Table {
    grammar: || tree_sitter_java::LANGUAGE.into(),
    dialect: Dialect::Java,
    // `>>` is not among them, since it closes two type arguments as often as it shifts.
    operators: &[">>>=", "->", "::"],
    keywords: "abstract assert boolean break byte case catch char class continue default do double \
        else enum extends false final finally float for if implements import instanceof int \
        interface long new null package private protected public record return short static super \
        switch synchronized this throw throws true try var void while",
    imports: &["import", "package"],
    block: "block",
    cases: &["switch_block_statement_group"],
    numbers: &[
        "decimal_integer_literal",
        "hex_integer_literal",
        "binary_integer_literal",
        "decimal_floating_point_literal",
    ],
    functions: &[
        "method_declaration",
        "constructor_declaration",
        "lambda_expression",
    ],
    scopes: &[
        "for_statement",
        "enhanced_for_statement",
        "catch_clause",
        "switch_block",
        "class_body",
    ],
    declarations: &[
        ("variable_declarator", "name"),
        ("formal_parameter", "name"),
        ("catch_formal_parameter", "name"),
        ("enhanced_for_statement", "name"),
        ("lambda_expression", "parameters"),
        ("inferred_parameters", ""),
    ],
    chance: &[
        "nanoTime",
        "currentTimeMillis",
        "now (",
        "Math . random",
        "Random ( )",
        "ThreadLocalRandom",
        "SecureRandom",
        "SplittableRandom ( )",
        "randomUUID",
        "Collections . shuffle",
        "new Date ( )",
        "parallelStream",
        "parallel (",
    ],
    system_calls: &["System . exit", "Runtime"],
    input: &[
        "next",
        "nextInt",
        "nextLong",
        "nextDouble",
        "nextLine",
        "readLine",
        "System . in",
    ],
    output: &["print", "println", "printf"],
    after_function: &[
        "\npublic class ",
        "\n    public static void main",
        "\nclass Main",
    ],
};

pub static JAVASCRIPT: Table = Table {
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    dialect: Dialect::JavaScript,
    operators: &[
        ">>>=", "===", "!==", "**=", "&&=", "||=", "??=", ">>>", "=>", "**", "??", "?.",
    ],
    keywords: "async await break case catch class const continue default delete do else export \
        extends false finally for function if import in instanceof let new null of return static \
        super switch this throw true try typeof undefined var void while yield",
    imports: &["import"],
    block: "statement_block",
    cases: &["switch_case", "switch_default"],
    numbers: &["number"],
    functions: &[
        "function_declaration",
        "function_expression",
        "generator_function_declaration",
        "generator_function",
        "arrow_function",
        "method_definition",
    ],
    scopes: &[
        "for_statement",
        "for_in_statement",
        "catch_clause",
        "switch_body",
    ],
    declarations: &[
        ("variable_declarator", "name"),
        ("formal_parameters", ""),
        ("arrow_function", "parameter"),
        ("assignment_pattern", "left"),
        ("array_pattern", ""),
        ("rest_pattern", ""),
        ("for_in_statement", "left"),
        ("catch_clause", "parameter"),
    ],
    // `Math.random` is seeded when a program runs.
    chance: &[
        "Date . now",
        "Date ( )",
        "hrtime",
        "performance . now",
        "uptime",
        "randomBytes",
        "randomInt",
        "randomUUID",
        "getRandomValues",
    ],
    system_calls: &["process . exit"],
    input: &["readFileSync", "stdin"],
    output: &["log", "write"],
    after_function: &["\nconsole.", "\nmodule.exports", "\nexport "],
};

pub static CPP: Table = Table {
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    dialect: Dialect::Cpp,
    operators: &["<=>", "->", "::"],
    keywords: "and auto bool break case catch char class const constexpr continue default delete do \
        double else enum false float for if inline int long namespace new not nullptr operator or \
        private public return short signed sizeof static struct switch template this throw true \
        try typedef typename unsigned using void while",
    imports: &["using", "#"],
    block: "compound_statement",
    cases: &["case_statement"],
    numbers: &["number_literal"],
    functions: &["function_definition", "lambda_expression"],
    scopes: &[
        "for_statement",
        "for_range_loop",
        "if_statement",
        "catch_clause",
        "field_declaration_list",
    ],
    declarations: &[
        ("declaration", "declarator"),
        ("init_declarator", "declarator"),
        ("parameter_declaration", "declarator"),
        ("optional_parameter_declaration", "declarator"),
        ("for_range_loop", "declarator"),
        ("array_declarator", "declarator"),
        ("pointer_declarator", "declarator"),
        ("reference_declarator", ""),
        ("structured_binding_declarator", ""),
    ],
    chance: &[
        "time (",
        "clock (",
        "now (",
        "random_device",
        "gettimeofday",
        "clock_gettime",
        "__rdtsc",
    ],
    system_calls: &["exit (", "system ("],
    input: &["cin", "scanf", "getline", "getchar"],
    output: &["cout", "printf", "puts", "putchar"],
    after_function: &["\nint main", "\n#undef NDEBUG"],
};


// This is appended to each program's source, and uses its imports: `java FILE` takes only one file.

/** Standard input is a socket. A line is a token, a space, and fields between tabs. */
final class Channel {
    private final BufferedReader in =
            new BufferedReader(new InputStreamReader(new FileInputStream(FileDescriptor.in), StandardCharsets.UTF_8));
    private final OutputStream out = new FileOutputStream(FileDescriptor.in);

    /** Answers one request; an empty one asks whether we are up. The token stays on the stack, out of tests' reach. */
    void serve(java.util.function.UnaryOperator<List<String>> work) throws IOException {
        String line = in.readLine();
        if (line == null) {
            Runtime.getRuntime().halt(0);
        }
        int start = line.indexOf(' ') + 1;
        List<String> request = new ArrayList<>();
        for (String field : line.substring(start).split("\t", -1)) {
            request.add(field.replace("%09", "\t").replace("%0A", "\n").replace("%0D", "\r").replace("%25", "%"));
        }
        StringJoiner answer = new StringJoiner("\t", "\n".concat(line.substring(0, start)), "\n");
        for (String field : start == line.length() ? List.<String>of() : work.apply(request)) {
            answer.add(field.replace("%", "%25").replace("\t", "%09").replace("\n", "%0A").replace("\r", "%0D"));
        }
        out.write(answer.toString().getBytes(StandardCharsets.UTF_8));
    }

    static List<String> list(String field) {
        return field.isEmpty() ? List.of() : List.of(field.split("\n"));
    }
}

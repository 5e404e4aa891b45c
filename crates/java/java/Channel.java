
// This file is appended to the source of each program, and uses that program's imports, because
// `java FILE` takes only one file.

/**
 * Receives requests and sends answers, over the socket that is standard input.
 *
 * <p>Each is one line: a token, a space, and fields between tabs. An answer counts only if it
 * repeats the token of its request.
 */
final class Channel {
    private final BufferedReader in = new BufferedReader(
            new InputStreamReader(new FileInputStream(FileDescriptor.in), StandardCharsets.UTF_8));
    private final OutputStream out = new FileOutputStream(FileDescriptor.in);

    /** Answers one request with the fields that {@code work} gives for it. */
    void serve(java.util.function.UnaryOperator<List<String>> work) throws IOException {
        String line = in.readLine();
        if (line == null) {
            Runtime.getRuntime().halt(0);
        }
        // The token is kept only in local variables, which are out of a test's reach.
        String tokenAndSpace = line.substring(0, line.indexOf(' ') + 1);
        String request = line.substring(tokenAndSpace.length());

        // An empty request only asks whether the program is up.
        List<String> answer = request.isEmpty() ? List.of() : work.apply(decode(request));

        // The first line break ends whatever a test may have written to the socket.
        StringBuilder reply = new StringBuilder("\n");
        reply.append(tokenAndSpace).append(encode(answer)).append('\n');
        out.write(reply.toString().getBytes(StandardCharsets.UTF_8));
    }

    /** The items of a field that holds a list. */
    static List<String> list(String field) {
        return field.isEmpty() ? List.of() : List.of(field.split("\n"));
    }

    private static List<String> decode(String text) {
        List<String> fields = new ArrayList<>();
        for (String field : text.split("\t", -1)) {
            fields.add(field
                    .replace("%09", "\t")
                    .replace("%0A", "\n")
                    .replace("%0D", "\r")
                    .replace("%25", "%"));
        }
        return fields;
    }

    private static String encode(List<String> fields) {
        StringJoiner text = new StringJoiner("\t");
        for (String field : fields) {
            text.add(field
                    .replace("%", "%25")
                    .replace("\t", "%09")
                    .replace("\n", "%0A")
                    .replace("\r", "%0D"));
        }
        return text.toString();
    }
}

package org.example.durations;

import java.text.ParseException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads lengths of time such as {@code 90s} and {@code 1h30m}. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("(\\d+)([hms])");

    private Durations() {}

    public static long toSeconds(String text) throws ParseException {
        Matcher part = PART.matcher(text);
        long seconds = 0;
        int at = 0;
        do {
            if (!part.region(at, text.length()).lookingAt()) {
                throw new ParseException("expected a number and h, m or s", at);
            }
            seconds = Long.parseLong(part.group(1)) * unit(part.group(2));
            at = part.end();
        } while (at < text.length());
        return seconds;
    }

    private static long unit(String name) {
        return name.equals("h") ? 3600 : name.equals("m") ? 60 : 1;
    }
}

package com.example.text;

/** The copy for Java 17 and later. */
public final class Text {
    private Text() {}

    public static String indent(String line, int columns) {
        return "%s%s".formatted(" ".repeat(columns), line);
    }
}

package com.example.text;

/** The copy for Java 11 to 16. */
public final class Text {
    private Text() {}

    public static String indent(String line, int columns) {
        return " ".repeat(columns) + line;
    }
}

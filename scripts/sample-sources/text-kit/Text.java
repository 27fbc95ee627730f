package com.example.text;

/** The copy for Java 8, at the root of the multi-release jar. */
public final class Text {
    private Text() {}

    public static String indent(String line, int columns) {
        return String.join("", java.util.Collections.nCopies(columns, " ")) + line;
    }
}

package com.example.greeter;

/** How warmly to greet. */
public enum Mood {
    FORMAL("Good day"),
    FRIENDLY("Hello");

    private final String greeting;

    Mood(String greeting) {
        this.greeting = greeting;
    }

    public Greeter greeter() {
        return new Greeter(greeting);
    }
}

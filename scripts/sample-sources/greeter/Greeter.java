package com.example.greeter;

import java.util.List;
import java.util.stream.Collectors;

/** Greets people. */
public final class Greeter {
    private final String greeting;

    public Greeter(String greeting) {
        this.greeting = greeting;
    }

    public String greet(List<String> names) {
        return names.stream().map(name -> greeting + ", " + name + "!").collect(Collectors.joining("\n"));
    }
}

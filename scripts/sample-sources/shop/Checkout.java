package com.example.shop;

import com.example.greeter.Mood;
import java.util.List;

/** The application in the war, which uses the jar nested in it. */
public final class Checkout {
    private static final double TAX = 0.2;

    public String receipt(String customer, long cents) {
        var total = Math.round(cents * (1 + TAX));
        return Mood.FORMAL.greeter().greet(List.of(customer)) + " You owe " + total + " cents.";
    }
}

package dev.onward.examples.orders;

record Order(String id, String account, int cents) {}

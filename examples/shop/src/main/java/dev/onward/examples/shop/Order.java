package dev.onward.examples.shop;

record Order(String id, String customer, long cents, String currency) {}

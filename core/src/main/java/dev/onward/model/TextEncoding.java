package dev.onward.model;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.InvalidException;
import dev.onward.Limits;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The encoding of the store's text columns. Bodies and headers are bytes, and never depend on it.
 */
public record TextEncoding(String name, Charset charset) {
  public static final TextEncoding UTF8 = new TextEncoding("UTF8", UTF_8);

  /** From PostgreSQL's name. Every encoding holds ASCII, and SQL_ASCII holds any bytes. */
  public static TextEncoding ofPostgres(String name) {
    return name.equals("SQL_ASCII")
        ? UTF8
        : new TextEncoding(name, Charset.forName(name.replace("WIN", "windows-"), US_ASCII));
  }

  /** Replaces each character that the encoding lacks with a question mark. */
  public String replaceUnmappable(String text) {
    return charset.equals(UTF_8) ? text : new String(text.getBytes(charset), charset);
  }

  /** Text in this encoding as UTF-8, or unchanged if it has no Unicode form. */
  public byte[] toUtf8IfValid(byte[] bytes) {
    String text = new String(bytes, charset);
    return Arrays.equals(text.getBytes(charset), bytes) ? text.getBytes(UTF_8) : bytes;
  }

  /** Refuses a value that must be stored exactly, and cannot be. */
  public void checkStorable(String field, @Nullable String value) {
    // ASCII stands in for an encoding that Java lacks, and then only the database can judge.
    if (value != null && !charset.equals(US_ASCII) && !replaceUnmappable(value).equals(value)) {
      throw new InvalidException(
          field
              + " is "
              + Limits.quote(value)
              + ", which the database's encoding "
              + name
              + " cannot store; use other characters, or a UTF8 database");
    }
  }
}

package dev.onward.http;

import dev.onward.Limits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;

/** Parses {@code Content-Encoding}, and decompresses bodies up to a size limit. */
final class ContentCodings {
  private static final int MAX_CODING_COUNT = 5;
  private static final Pattern SEPARATOR = Pattern.compile("[,:]");
  private static final Pattern CODING = Pattern.compile("[a-z0-9][a-z0-9._+-]*");
  private static final Set<String> NO_OPS = Set.of("identity", "none", "binary", "7bit", "8bit");
  private static final Set<String> COMMON_CODINGS = Set.of("gzip", "deflate", "br", "zstd");

  private ContentCodings() {}

  /**
   * The codings in the order applied, in lower case. Charsets are omitted: AMQP clients and some
   * servers put them in this header, as in {@code gzip:UTF-8}.
   */
  static List<String> parse(List<String> headerValues) {
    if (headerValues.isEmpty()) {
      return List.of();
    }
    return headerValues.stream()
        .flatMap(SEPARATOR::splitAsStream)
        .map(name -> name.strip().toLowerCase(Locale.ROOT))
        .filter(CODING.asMatchPredicate())
        .filter(name -> !NO_OPS.contains(name))
        // A lookup that finds no charset scans the class path for providers.
        .filter(name -> COMMON_CODINGS.contains(name) || !Charset.isSupported(name))
        .toList();
  }

  /**
   * Undoes the codings, and truncates the result to {@code maxBytes}. The body may be truncated
   * too, provided that it exceeds {@code maxBytes} by {@code overheadBytes}, which the codings
   * share.
   */
  static byte[] decode(List<String> codings, byte[] body, int maxBytes, int overheadBytes)
      throws IOException {
    if (codings.size() > MAX_CODING_COUNT) {
      throw new IOException("Content-Encoding has more than " + MAX_CODING_COUNT + " codings");
    }
    byte[] decoded = body;
    for (int index = codings.size() - 1; index >= 0; index--) {
      String coding = codings.get(index);
      int outputLimit = maxBytes + overheadBytes * index / codings.size();
      try {
        decoded =
            switch (coding) {
              case "gzip", "x-gzip" -> gunzip(decoded, outputLimit);
              case "deflate" -> inflate(decoded, outputLimit);
              default -> throw new IOException("only gzip and deflate are supported");
            };
      } catch (IOException e) {
        String cause = e.getMessage() == null ? "truncated data" : e.getMessage();
        throw new IOException(
            "cannot decode Content-Encoding " + Limits.quote(coding) + ": " + cause, e);
      }
    }
    return decoded;
  }

  private static byte[] gunzip(byte[] body, int maxBytes) throws IOException {
    try (InputStream input = new GZIPInputStream(new ByteArrayInputStream(body))) {
      return input.readNBytes(maxBytes);
    }
  }

  /** Accepts the zlib format that HTTP specifies, and the raw stream that some servers send. */
  private static byte[] inflate(byte[] body, int maxBytes) throws IOException {
    boolean hasZlibHeader =
        body.length >= 2
            && (body[0] & 0x0F) == 8
            && (((body[0] & 0xFF) << 8) | (body[1] & 0xFF)) % 31 == 0;
    try (Inflater inflater = new Inflater(!hasZlibHeader);
        InputStream input = new InflaterInputStream(new ByteArrayInputStream(body), inflater)) {
      return input.readNBytes(maxBytes);
    }
  }
}

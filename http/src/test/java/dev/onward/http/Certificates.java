package dev.onward.http;

import dev.onward.fixtures.Programs;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A certificate authority in {@code ca.pem}, and the certificates that it signs, by OpenSSL. */
final class Certificates {
  private final Path directory;

  Certificates(Path directory) {
    this.directory = directory;
    runOpenSsl("ca", "");
  }

  /** Writes {@code NAME.pem} and {@code NAME.key}. {@code altNames} may be empty. */
  void issueCertificate(String name, String altNames) {
    runOpenSsl(
        name,
        " -CA ca.pem -CAkey ca.key"
            + (altNames.isEmpty() ? "" : " -addext subjectAltName=" + altNames));
  }

  PemKeyCertOptions getIdentity(String name) {
    return new PemKeyCertOptions()
        .setCertValue(Buffer.buffer(readPem(name + ".pem")))
        .setKeyValue(Buffer.buffer(readPem(name + ".key")));
  }

  String readPem(String fileName) {
    try {
      return Files.readString(directory.resolve(fileName));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void runOpenSsl(String name, String extraArguments) {
    String arguments =
        "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=%1$s -keyout %1$s.key -out %1$s.pem"
            .formatted(name);
    List<String> command = new ArrayList<>(List.of(Programs.find("openssl").toString()));
    Collections.addAll(command, (arguments + extraArguments).split(" "));
    Programs.run(directory, command);
  }
}

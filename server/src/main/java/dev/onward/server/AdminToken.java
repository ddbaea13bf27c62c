package dev.onward.server;

import dev.onward.InvalidException;
import dev.onward.OnwardException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** The admin token that is kept in the data folder when {@code ONWARD_TOKEN} is not set. */
public final class AdminToken {
  private AdminToken() {}

  /** The token's file. */
  public static Path file(Path dataFolder) {
    return dataFolder.resolve("admin-token");
  }

  /** The kept token, if there is one. */
  public static Optional<String> find(Path dataFolder) {
    Path file = file(dataFolder);
    try {
      return Optional.of(check(file.toString(), Files.readString(file).replace("\uFEFF", "")));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new OnwardException(
          "cannot read " + file + ": " + PrivateFiles.reason(e) + "; set ONWARD_TOKEN instead", e);
    }
  }

  /** The kept token, which is made first if there is none. */
  public static String findOrCreate(Path dataFolder) {
    try {
      PrivateFiles.folder(dataFolder);
      if (!Files.exists(file(dataFolder))) {
        create(dataFolder);
      }
    } catch (IOException e) {
      throw new OnwardException(
          "cannot write the admin token in "
              + dataFolder
              + ": "
              + PrivateFiles.reason(e)
              + "; use a writable folder, or set ONWARD_TOKEN",
          e);
    }
    return find(dataFolder).orElseThrow();
  }

  /** The file appears whole, so that servers that start together agree on one token. */
  private static void create(Path dataFolder) throws IOException {
    Path draft = Files.createTempFile(dataFolder, "admin-token", ".tmp");
    try {
      Files.writeString(draft, Tokens.generate() + "\n", StandardOpenOption.SYNC);
      install(draft, file(dataFolder));
    } catch (FileAlreadyExistsException e) {
      // Another server was first, and its token stands.
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** Throws if the file exists. */
  private static void install(Path draft, Path file) throws IOException {
    try {
      Files.createLink(file, draft);
    } catch (IOException | UnsupportedOperationException noHardLinks) {
      Files.move(draft, file);
    }
  }

  static String check(String source, String token) {
    if (!token.strip().matches("\\p{Graph}{1,1024}")) {
      throw new InvalidException(
          source + " must hold one word of ASCII letters, digits and punctuation; replace it");
    }
    return token.strip();
  }
}

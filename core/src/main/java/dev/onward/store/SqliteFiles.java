package dev.onward.store;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The permissions and sizes of a SQLite store's files. */
final class SqliteFiles {
  private static final Logger LOG = LoggerFactory.getLogger(SqliteFiles.class);
  private static final long MAX_WAL_BYTES = 1L << 30;

  private SqliteFiles() {}

  /**
   * Creates an empty file that only its owner can read, unless it exists. SQLite gives its
   * write-ahead log the same permissions.
   */
  static void createPrivate(Path file) throws IOException {
    try {
      if (hasPosixPermissions(file)) {
        Files.createFile(
            file,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      }
    } catch (FileAlreadyExistsException _) {
      // An existing file keeps its permissions, and health reports them.
    }
  }

  static void deleteIncomplete(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      LOG.debug("The incomplete file {} was not deleted", file, e);
    }
  }

  static List<String> findProblems(Path file) {
    List<String> problems = new ArrayList<>();
    long walBytes = Path.of(file + "-wal").toFile().length();
    if (walBytes >= MAX_WAL_BYTES) {
      problems.add(
          "SQLite's write-ahead log is "
              + (walBytes >> 20)
              + " MiB; end the read transaction that holds it");
    }
    try {
      if (hasPosixPermissions(file) && isReadableByOthers(file)) {
        problems.add(
            "other users can read the store file "
                + file
                + ", with its messages and secrets; chmod 600 it and its -wal and -shm files");
      }
    } catch (IOException e) {
      problems.add("cannot read the permissions of the store file " + file + ": " + e);
    }
    return problems;
  }

  /** A file in a directory that others cannot enter is private, whatever its own mode. */
  private static boolean isReadableByOthers(Path file) throws IOException {
    for (Path directory = file.toRealPath().getParent();
        directory != null;
        directory = directory.getParent()) {
      if (!Files.getPosixFilePermissions(directory).contains(PosixFilePermission.OTHERS_EXECUTE)) {
        return false;
      }
    }
    return Files.getPosixFilePermissions(file).contains(PosixFilePermission.OTHERS_READ);
  }

  private static boolean hasPosixPermissions(Path file) {
    return file.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}

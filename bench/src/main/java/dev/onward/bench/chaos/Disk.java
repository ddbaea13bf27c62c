package dev.onward.bench.chaos;

import dev.onward.fixtures.Programs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A small ext4 file system in an image file, mounted through a loop device. It needs root. */
final class Disk implements AutoCloseable {
  private final Path folder = Programs.temporaryFolder("disk");

  Disk() {
    run("chmod", "755", ".");
    run("mkdir", "mounted");
    run("truncate", "-s", "400M", "image");
    run(
        "mkfs.ext4",
        "-q",
        "-m",
        "0",
        "-b",
        "4096",
        "-E",
        "lazy_itable_init=0,lazy_journal_init=0",
        "image");
    mount();
  }

  Path root() {
    return folder.resolve("mounted");
  }

  /** Moves a folder onto the disk, and leaves a link in its place. */
  void adopt(Path data) throws IOException {
    run("mv", data.toString(), "mounted/data");
    Files.createSymbolicLink(data, root().resolve("data"));
  }

  void sync() {
    run("sync", "-f", "mounted");
  }

  void fill() throws IOException {
    try (OutputStream filler = Files.newOutputStream(root().resolve("filler"))) {
      byte[] block = new byte[1 << 16];
      while (true) {
        filler.write(block);
      }
    } catch (IOException e) {
      if (Files.getFileStore(root()).getUsableSpace() > 1 << 20) {
        throw e;
      }
    }
  }

  void free() throws IOException {
    Files.delete(root().resolve("filler"));
  }

  /**
   * Keeps only what has reached the device: what was written and not synced is still in the page
   * cache above it, so a copy of the image lacks it. Every user of the disk must be dead.
   */
  void losePower() {
    run("cp", "--sparse=always", "image", "copy");
    run("umount", "mounted");
    run("mv", "copy", "image");
    mount();
  }

  /** The long interval keeps the journal's timer from writing while the image is copied. */
  private void mount() {
    run("mount", "-o", "loop,commit=600", "image", "mounted");
  }

  private void run(String program, String... arguments) {
    Programs.run(
        folder,
        Stream.concat(Stream.of(Programs.find(program).toString()), Stream.of(arguments)).toList());
  }

  @Override
  public void close() {
    run("umount", "mounted");
    Programs.delete(folder);
  }
}

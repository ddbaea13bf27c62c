package dev.onward.bench.http;

import dev.onward.bench.harness.Trial;
import dev.onward.fixtures.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** An nginx that answers 204 to everything, and logs the id and signature of each push. */
final class Nginx {
  private final int port = Programs.freePort();
  private final Path folder;

  Nginx(Trial trial) throws Exception {
    folder = trial.folder();
    Files.writeString(folder.resolve("nginx.conf"), buildConfiguration(port));
    Process process =
        new ProcessBuilder(
                Programs.find("nginx").toString(),
                "-p",
                folder + "/",
                "-e",
                "stderr",
                "-c",
                "nginx.conf")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    trial.closing(process::destroy);
    // It writes this file once it listens.
    Path pid = folder.resolve("nginx.pid");
    trial.await("nginx started", 1, () -> Files.exists(pid) ? 1 : 0);
  }

  String url() {
    return "http://127.0.0.1:" + port;
  }

  /** How many different messages have come with a signature. */
  long signedPushes() throws IOException {
    try (Stream<String> lines = Files.lines(folder.resolve("pushes.log"))) {
      return lines
          .filter(line -> line.contains(" v1,"))
          .map(line -> line.substring(0, line.indexOf(' ')))
          .distinct()
          .count();
    }
  }

  private static String buildConfiguration(int port) {
    return """
    daemon off;
    master_process off;
    pid nginx.pid;
    events { worker_connections 1024; }
    http {
      client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
      uwsgi_temp_path tmp; scgi_temp_path tmp;
      keepalive_requests 1000000000;
      log_format push '$http_webhook_id $http_webhook_signature';
      access_log off;
      server {
        listen 127.0.0.1:%d;
        location / { return 204; }
        location /hook { access_log pushes.log push buffer=256k flush=100ms; return 204; }
      }
    }
    """
        .formatted(port);
  }
}

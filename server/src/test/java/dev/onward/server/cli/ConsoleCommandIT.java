package dev.onward.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.server.Http;
import dev.onward.server.Server;
import dev.onward.server.ServerSettings;
import org.junit.jupiter.api.Test;

class ConsoleCommandIT extends WithServer {
  private static Http.Answer openLink(String link) {
    return new Http(link.strip(), null).get("");
  }

  @Test
  void printsANewSingleUseLinkEachTime() {
    String first = cli.run("console").ok();
    String second = cli.run("console", "--json").json().required("url").asString();

    assertThat(first).startsWith(server.url() + "/sign-in?link=").hasLineCount(1);
    openLink(second).is(303);
    openLink(first).is(303);
    openLink(first).is(401);
  }

  @Test
  void linkHasTheScopesAndLifetimeOfItsToken() {
    Cli reader = cli.with("ONWARD_TOKEN", cli.run("tokens", "create", name, "read").ok());
    Cli publisher =
        cli.with("ONWARD_TOKEN", cli.run("tokens", "create", name + "p", "publish:>").ok());
    String cookie =
        openLink(reader.run("console").ok()).is(303).header("Set-Cookie").split(";", 2)[0];
    String unusedLink = reader.run("console").ok();

    Http browser = new Http(server.url(), null);
    browser.send("GET", "/", new byte[0], "Cookie", cookie).is(200);
    browser.send("GET", "/new/subscription", new byte[0], "Cookie", cookie).is(403);
    assertThat(publisher.run("console").failure()).contains("scope read");
    cli.run("tokens", "delete", name).ok();
    openLink(unusedLink).is(401);
  }

  @Test
  void linkWorksOnAnotherNode() {
    String link = cli.run("console").ok();
    try (Server other =
        Server.start(new ServerSettings().dataFolder(folder).listen("127.0.0.1:0"))) {
      openLink(link.replace(server.url(), other.url())).is(303);
    }
    openLink(link).is(401);
  }
}

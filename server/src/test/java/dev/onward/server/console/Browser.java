package dev.onward.server.console;

import dev.onward.fixtures.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;

/** Headless Chromium from the PATH, worked by the words that a person sees. */
final class Browser implements AutoCloseable {
  final ChromeDriver driver;
  private final String origin;

  Browser(String origin, Path profile) {
    this.origin = origin;
    ChromeOptions options = new ChromeOptions().setBinary(Programs.find("chromium").toFile());
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-dev-shm-usage",
        "--user-data-dir=" + profile);
    if (Programs.isRoot()) {
      options.addArguments("--no-sandbox");
    }
    LoggingPreferences logs = new LoggingPreferences();
    logs.enable(LogType.BROWSER, Level.WARNING);
    options.setCapability(ChromeOptions.LOGGING_PREFS, logs);
    // Naming the driver keeps Selenium from looking for one to download.
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(Programs.find("chromedriver").toFile())
                .build(),
            options);
    driver.manage().timeouts().implicitlyWait(Shop.PATIENCE);
    screen(1360, 900, "light");
  }

  void open(String path) {
    driver.get(origin + path);
  }

  WebElement find(String css) {
    return driver.findElement(By.cssSelector(css));
  }

  String text(String css) {
    return (String)
        driver.executeScript("return document.querySelector(arguments[0])?.innerText ?? ''", css);
  }

  long count(String css) {
    return (Long)
        driver.executeScript("return document.querySelectorAll(arguments[0]).length", css);
  }

  void see(String css, String text) {
    try {
      Shop.until(() -> text(css).contains(text));
    } catch (RuntimeException e) {
      throw new AssertionError(css + " never showed " + text + " in:\n" + text("body"), e);
    }
  }

  /** Clicks the link or button that holds this text and leads to another page. */
  void follow(String label) {
    leave(() -> click(label));
  }

  /** Does something that loads another page, and waits for that page. */
  void leave(Runnable action) {
    driver.executeScript("window.left = true");
    action.run();
    Shop.until(() ->
        (Boolean)
            driver.executeScript("return !window.left && document.readyState === 'complete'"));
  }

  void click(String label) {
    String scope =
        count("dialog[open]") > 0 ? "//dialog[@open]//*[" : "//main//*[not(ancestor::dialog)][";
    driver
        .findElement(
            By.xpath(
                scope
                    + "self::a or self::button or self::summary][contains(., \""
                    + label
                    + "\")]"))
        .click();
  }

  void type(String name, String text) {
    WebElement control = find("[name='" + name + "']");
    control.clear();
    control.sendKeys(text);
  }

  void screen(int width, int height, String scheme) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
  }

  void photograph(String name) throws IOException {
    Files.write(
        Files.createDirectories(Path.of("target", "screenshots")).resolve(name + ".png"),
        driver.getScreenshotAs(OutputType.BYTES));
  }

  /** Script errors and breaches of the content security policy since the last call. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("responded with a status of 4"))
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }
}

package dev.onward.examples.shop;

import com.zaxxer.hikari.HikariDataSource;
import dev.onward.InvalidException;
import dev.onward.OnwardException;
import dev.onward.Outcome;
import dev.onward.Settlement;
import dev.onward.examples.shop.Site.Answer;
import java.io.IOException;
import java.sql.SQLException;
import javax.sql.DataSource;
import tools.jackson.databind.json.JsonMapper;

/** The shop's web side: checkout, the customer's page and the warehouse's callback. */
public final class Storefront implements AutoCloseable {
  private final Site site;
  private final Shop shop;

  Storefront(DataSource database, String partnersUrl, int port) throws IOException, SQLException {
    site = new Site(port);
    shop = new Shop(database, partnersUrl, site.url());
    site.on("POST", "/checkout", (rest, body, exchange) -> checkout(body));
    site.on("POST", "/v1/callbacks/", (receipt, body, exchange) -> callback(receipt, body));
    site.on(
        "GET",
        "/orders/",
        (id, body, exchange) -> {
          exchange.getResponseHeaders().set("Refresh", "1");
          return shop.state(id)
              .map(state -> new Answer(200, state))
              .orElse(new Answer(404, "no such order"));
        });
  }

  /** Runs the shop on port 8080, and its partners on 8081. Takes a PostgreSQL JDBC URL. */
  public static void main(String[] arguments) throws IOException, SQLException {
    if (arguments.length != 1) {
      System.err.println("Give a JDBC URL, such as jdbc:postgresql://localhost/shop?user=shop");
      System.exit(2);
    }
    HikariDataSource database = new HikariDataSource();
    database.setJdbcUrl(arguments[0]);
    database.getConnection().close(); // Fails here, before any port is open.
    Storefront storefront = new Storefront(database, new Partners(8081).url(), 8080);
    Runtime.getRuntime().addShutdownHook(new Thread(storefront::close));
    System.out.println("The shop is open at " + storefront.url());
  }

  String url() {
    return site.url();
  }

  private Answer checkout(byte[] body) {
    Order order = JsonMapper.shared().readValue(body, Order.class);
    if (order == null || order.id() == null || order.customer() == null) {
      return new Answer(400, "an order needs an id, a customer, cents and a currency");
    }
    try {
      shop.checkout(order);
      return new Answer(202, url() + "/orders/" + order.id());
    } catch (OnwardException e) {
      return new Answer(e instanceof InvalidException || brokeARule(e) ? 422 : 503, "not placed");
    }
  }

  /** SQL states of class 23 are violated constraints. */
  private static boolean brokeARule(OnwardException e) {
    return e.getCause() instanceof SQLException cause && cause.getSQLState().startsWith("23");
  }

  private Answer callback(String receipt, byte[] body) {
    Outcome shipped = Outcome.done().reply(body, "text/plain");
    Settlement.Result result = shop.onward().subscriptions().settle(receipt, shipped);
    return new Answer(result == Settlement.Result.UNKNOWN ? 404 : 200, result.name());
  }

  @Override
  public void close() {
    site.close();
    shop.close();
  }
}

package dev.onward.http;

import dev.onward.InvalidException;
import io.netty.util.NetUtil;
import java.net.ConnectException;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Keeps requests away from link-local addresses and from the metadata services of clouds, which
 * give a machine's credentials to whoever asks. Loopback and private addresses are ordinary
 * targets.
 */
final class AddressGuard {
  private static final String REFUSAL =
      " is a link-local or cloud metadata address; use another, or set target.allowLinkLocal";

  /** Those outside the link-local ranges: AWS (two), Google, Alibaba, Azure and Oracle. */
  private static final List<byte[]> METADATA =
      Stream.of(
              "fd00:ec2::254",
              "fd00:ec2::23",
              "fd20:ce::254",
              "100.100.100.200",
              "168.63.129.16",
              "192.0.0.192")
          .map(NetUtil::createByteArrayFromIpAddressString)
          .toList();

  /** The IPv6 prefixes that carry an IPv4 address in their last 32 bits. */
  private static final List<byte[]> CARRIERS =
      Stream.of("::", "::ffff:0:0", "64:ff9b::")
          .map(NetUtil::createByteArrayFromIpAddressString)
          .toList();

  private AddressGuard() {}

  static boolean refuses(byte[] address) {
    if (address.length == 16
        && CARRIERS.stream().anyMatch(prefix -> Arrays.equals(prefix, 0, 12, address, 0, 12))) {
      return refuses(Arrays.copyOfRange(address, 12, 16));
    }
    int first = (address[0] & 0xFF) << 8 | (address[1] & 0xFF);
    boolean linkLocal =
        address.length == 4 ? first == (169 << 8 | 254) : (first & 0xFFC0) == 0xFE80;
    return linkLocal || METADATA.stream().anyMatch(known -> Arrays.equals(known, address));
  }

  /** Refuses early a URL that spells out such an address. A name is judged when it is resolved. */
  static void checkLiteral(String field, Url url) {
    byte[] address = NetUtil.createByteArrayFromIpAddressString(url.hostName());
    if (address != null && refuses(address)) {
      throw new InvalidException(field + ": " + url.host() + REFUSAL);
    }
  }

  /** Those of a host's addresses that may be connected to; never none. */
  static List<InetAddress> allowed(String host, List<InetAddress> resolved)
      throws ConnectException {
    List<InetAddress> allowed =
        resolved.stream().filter(each -> !refuses(each.getAddress())).toList();
    if (allowed.isEmpty()) {
      throw new ConnectException(host + " (" + resolved.get(0).getHostAddress() + ")" + REFUSAL);
    }
    return allowed;
  }
}

package dev.onward.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The classifier alone: nothing here resolves a name or opens a socket. */
class AddressGuardTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "169.254.169.254",
        "169.254.0.0",
        "169.254.255.255",
        "fe80::1",
        "febf::1",
        "fd00:ec2::254",
        "fd20:ce::254",
        "100.100.100.200",
        "168.63.129.16",
        "192.0.0.192",
        "::ffff:a9fe:a9fe",
        "::a9fe:a9fe",
        "64:ff9b::a9fe:a9fe"
      })
  void refusesLinkLocalAndMetadataAddresses(String address) {
    assertThat(AddressGuard.refuses(bytes(address))).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "127.0.0.1",
        "::1",
        "10.0.0.1",
        "192.168.1.1",
        "169.253.255.255",
        "169.255.0.0",
        "100.100.100.201",
        "fec0::1",
        "fd00::1",
        "a9fe::1",
        "254.128.0.1",
        "::ffff:a00:1",
        "2001:db8::a9fe:a9fe"
      })
  void allowsAllOthers(String address) {
    assertThat(AddressGuard.refuses(bytes(address))).isFalse();
  }

  @Test
  void aNameIsJudgedByWhatItResolvedTo() throws Exception {
    InetAddress bad = InetAddress.getByAddress("harmless.test", bytes("169.254.1.1"));
    InetAddress good = InetAddress.getByAddress("harmless.test", bytes("192.0.2.1"));

    assertThat(AddressGuard.allowed("harmless.test", List.of(bad, good))).containsExactly(good);
    assertThatThrownBy(() -> AddressGuard.allowed("harmless.test", List.of(bad)))
        .hasMessageContainingAll("harmless.test", "169.254.1.1", "allowLinkLocal");
  }

  @Test
  void aLiteralIsJudgedWithoutResolving() {
    assertThatThrownBy(
            () -> AddressGuard.checkLiteral("target.url", Url.http("url", "http://[fe80::1]/")))
        .isInstanceOf(InvalidException.class)
        .hasMessageContaining("target.url");
  }

  private static byte[] bytes(String address) {
    return NetUtil.createByteArrayFromIpAddressString(address);
  }
}

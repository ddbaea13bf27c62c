package dev.onward.server;

import dev.onward.InvalidException;
import dev.onward.OnwardException;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Signature;
import javax.net.ssl.X509KeyManager;

/**
 * What a server proves itself with.
 *
 * @param certificate a PEM file of the certificate and its chain
 * @param key a PEM file of its private key
 */
record Tls(Path certificate, Path key) {
  /** Reads and checks both files, so that a mistake stops the start and not each handshake. */
  PemKeyCertOptions load(Vertx vertx) {
    PemKeyCertOptions keys =
        new PemKeyCertOptions().setCertValue(read(certificate)).setKeyValue(read(key));
    boolean pair;
    try {
      pair = isPair((X509KeyManager) keys.getKeyManagerFactory(vertx).getKeyManagers()[0]);
    } catch (Exception e) {
      throw new OnwardException(
          "cannot use "
              + certificate
              + " and "
              + key
              + " for TLS; give a PEM certificate chain and its unencrypted RSA or EC key",
          e);
    }
    if (!pair) {
      throw new InvalidException(
          key + " is not the key of " + certificate + "; give the two that belong together");
    }
    return keys;
  }

  private static boolean isPair(X509KeyManager keys) throws GeneralSecurityException {
    String rsa = keys.chooseServerAlias("RSA", null, null);
    String alias = rsa == null ? keys.chooseServerAlias("EC", null, null) : rsa;
    Signature signature = Signature.getInstance(rsa == null ? "SHA256withECDSA" : "SHA256withRSA");
    signature.initSign(keys.getPrivateKey(alias));
    byte[] signed = signature.sign();
    signature.initVerify(keys.getCertificateChain(alias)[0].getPublicKey());
    return signature.verify(signed);
  }

  private static Buffer read(Path file) {
    try {
      return Buffer.buffer(Files.readAllBytes(file));
    } catch (IOException e) {
      throw new OnwardException("cannot read " + file + ": " + PrivateFiles.reason(e), e);
    }
  }
}

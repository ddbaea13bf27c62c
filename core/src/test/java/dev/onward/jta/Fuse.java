package dev.onward.jta;

import java.io.Serializable;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jboss.tm.FirstResource;

/**
 * A resource that Narayana tells to commit first, when its decision is already on disk. The copy
 * that recovery reads back from the log does nothing.
 */
final class Fuse implements XAResource, FirstResource, Serializable {
  private static final long serialVersionUID = 1;
  private final transient Runnable onCommit;

  Fuse(Runnable onCommit) {
    this.onCommit = onCommit;
  }

  @Override
  public void commit(Xid xid, boolean onePhase) {
    if (onCommit != null) {
      onCommit.run();
    }
  }

  @Override
  public int prepare(Xid xid) {
    return XA_OK;
  }

  @Override
  public void start(Xid xid, int flags) {}

  @Override
  public void end(Xid xid, int flags) {}

  @Override
  public void rollback(Xid xid) {}

  @Override
  public void forget(Xid xid) {}

  @Override
  public Xid[] recover(int flags) {
    return new Xid[0];
  }

  @Override
  public boolean isSameRM(XAResource other) {
    return false;
  }

  @Override
  public int getTransactionTimeout() {
    return 0;
  }

  @Override
  public boolean setTransactionTimeout(int seconds) {
    return false;
  }
}

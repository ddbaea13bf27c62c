package dev.onward.spring;

import dev.onward.InvalidException;
import java.lang.reflect.Method;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.NoRollbackRuleAttribute;
import org.springframework.transaction.interceptor.RuleBasedTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.StringUtils;

/**
 * Decides what a {@code @Transactional} on a listener, or on its class, means for its deliveries.
 */
final class DeclaredTransaction {
  private DeclaredTransaction() {}

  /** Whether the listener's writes and its settlement share a transaction. */
  static boolean settles(Method method, Class<?> type, OnwardListener listener) {
    TransactionAttribute declared =
        new AnnotationTransactionAttributeSource(false).getTransactionAttribute(method, type);
    if (declared == null) {
      return listener.transactional();
    }
    if (listener.transactional() && leavesTheTransaction(declared)) {
      throw new InvalidException(
          "its @Transactional would set aside the transaction that settles the delivery; use the"
              + " default propagation, or remove transactional = true");
    }
    return listener.transactional() || isPlain(declared);
  }

  private static boolean leavesTheTransaction(TransactionAttribute declared) {
    return switch (declared.getPropagationBehavior()) {
      case TransactionDefinition.PROPAGATION_REQUIRES_NEW,
          TransactionDefinition.PROPAGATION_NOT_SUPPORTED,
          TransactionDefinition.PROPAGATION_NEVER ->
          true;
      default -> false;
    };
  }

  /** Any other setting would be lost if the method joined a transaction that Onward began. */
  private static boolean isPlain(TransactionAttribute declared) {
    return declared.getPropagationBehavior() == TransactionDefinition.PROPAGATION_REQUIRED
        && declared.getIsolationLevel() == TransactionDefinition.ISOLATION_DEFAULT
        && declared.getTimeout() == TransactionDefinition.TIMEOUT_DEFAULT
        && !declared.isReadOnly()
        && !StringUtils.hasText(declared.getQualifier())
        && declared instanceof RuleBasedTransactionAttribute rules
        && !StringUtils.hasText(rules.getTimeoutString())
        && rules.getRollbackRules().stream().noneMatch(NoRollbackRuleAttribute.class::isInstance);
  }
}

package dev.onward.append;

import dev.onward.model.Composer;
import dev.onward.model.Entry;
import dev.onward.model.Reply;
import dev.onward.store.GroupTable;
import dev.onward.store.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Collects the replies of a group's parts, and makes its one result. Runs under the append lock.
 */
final class Gatherer {
  /** A part's result goes in a text column, and every encoding holds ASCII. */
  private static final ObjectWriter ASCII_WRITER =
      JsonMapper.shared().writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);

  private final Composer composer;

  Gatherer(Composer composer) {
    this.composer = composer;
  }

  /**
   * The results of the groups that these entries complete and of those whose deadline is at or
   * before the cutoff.
   */
  List<Entry> gather(Sql sql, List<Entry> entries, OptionalLong cutoff, long now)
      throws SQLException {
    Map<UUID, Map<UUID, Entry>> replies = new LinkedHashMap<>();
    for (Entry entry : entries) {
      Reply reply = entry.reply();
      if (reply.group() != null && reply.correlation() != null) {
        replies
            .computeIfAbsent(reply.group(), group -> new LinkedHashMap<>())
            .putIfAbsent(reply.correlation(), entry);
      }
    }
    List<Entry> results = new ArrayList<>();
    for (Map.Entry<UUID, Map<UUID, Entry>> each : replies.entrySet()) {
      GroupTable.Group group = GroupTable.read(sql, each.getKey()).orElse(null);
      if (group != null && record(sql, group, each.getValue()) == 0) {
        results.add(close(sql, group, now));
      }
    }
    for (GroupTable.Group group :
        cutoff.isPresent()
            ? GroupTable.due(sql, cutoff.getAsLong())
            : List.<GroupTable.Group>of()) {
      results.add(close(sql, group, now));
    }
    return results;
  }

  /** Stores each part's first reply, and returns how many parts are still unfinished. */
  private int record(Sql sql, GroupTable.Group group, Map<UUID, Entry> replies)
      throws SQLException {
    UUID id = group.result().uuid();
    Set<UUID> unfinished = GroupTable.unfinished(sql, id, replies.keySet());
    replies.keySet().retainAll(unfinished);
    long bytes = group.bytes();
    for (Map.Entry<UUID, Entry> each : replies.entrySet()) {
      Entry reply = each.getValue();
      ObjectNode part = part(each.getKey(), reply.failedReply() ? "failed" : "ok");
      ObjectNode content = reply.toMessage().toJson().retain("contentType", "body", "bodyBase64");
      int size = Composer.bytes(content).length;
      boolean fits = bytes + size <= composer.maxBody() / 2;
      bytes += fits ? size : 0;
      GroupTable.finishPart(
          sql,
          id,
          each.getKey(),
          ASCII_WRITER.writeValueAsString(
              fits ? part.setAll(content) : part.put("bodyOmitted", true)));
    }
    GroupTable.update(sql, id, group.remaining() - unfinished.size(), bytes);
    return group.remaining() - unfinished.size();
  }

  private static Entry close(Sql sql, GroupTable.Group group, long now) throws SQLException {
    Entry result = group.result();
    List<GroupTable.Part> parts = GroupTable.close(sql, result.uuid());
    ObjectNode body =
        Composer.object()
            .put("groupId", result.id())
            .put("complete", parts.stream().allMatch(part -> part.result() != null));
    ArrayNode list = body.putArray("parts");
    parts.forEach(part ->
        list.add(
            part.result() == null
                ? part(part.id(), "unfinished")
                : JsonMapper.shared().readTree(part.result())));
    return result
        .withContent(result.topic(), Composer.bytes(body), "application/json", result.headers())
        .reissued(result.uuid(), now);
  }

  private static ObjectNode part(UUID id, String status) {
    return Composer.object().put("id", id.toString()).put("status", status);
  }
}

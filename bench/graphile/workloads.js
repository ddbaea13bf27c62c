// The five workloads on graphile-worker. It reads one order to a line and answers each with a line.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Logger, run, runMigrations } from "graphile-worker";
import pg from "pg";

const logger = new Logger(() => (level, message) => {
  if (level === "error") console.error(message);
});
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

class Trial {
  arrived = new Set();
  latencies = [];

  constructor(order) {
    this.order = order;
    this.pool = new pg.Pool({ connectionString: order.url, max: 48, idleTimeoutMillis: 0 });
    this.pool.on("error", console.error);
    this.pool.on("connect", (client) => client.on("error", console.error));
  }

  async prepare() {
    await runMigrations({ pgPool: this.pool, logger });
    const clients = await Promise.all(times(48, () => this.pool.connect()));
    clients.forEach((client) => client.release());
  }

  payload(n) {
    return { n, at: performance.now(), pad: this.order.pad };
  }

  // Counting in SQL is faster than addJobs(), which sends every job back.
  async publish(count) {
    for (let from = 0; from < count; from += this.order.batch) {
      const size = Math.min(this.order.batch, count - from);
      const specs = times(size, (n) => ({ identifier: "work", payload: this.payload(from + n) }));
      await this.pool.query({
        name: "bulk",
        text: `SELECT count(*) FROM graphile_worker.add_jobs(ARRAY(
                 SELECT json_populate_recordset(NULL::graphile_worker.job_spec, $1::json)))`,
        values: [JSON.stringify(specs)],
      });
    }
  }

  async publishWithOrder(n) {
    const payload = JSON.stringify(this.payload(n));
    const client = await this.pool.connect();
    await client.query("BEGIN");
    await client.query({ name: "order", text: this.order.insert, values: [n] });
    await client.query({
      name: "job",
      text: "SELECT 1 FROM graphile_worker.add_job('work', $1::json)",
      values: [payload],
    });
    await client.query("COMMIT");
    client.release();
  }

  async consume(timing = false) {
    const work = ({ n, at }) => {
      if (timing) this.latencies.push(Math.round((performance.now() - at) * 1e6));
      this.arrived.add(n);
    };
    this.runner = await run({
      pgPool: this.pool,
      logger,
      noHandleSignals: true,
      taskList: { work },
      parsedCronItems: [],
      preset: {
        worker: {
          concurrentJobs: 24,
          localQueue: { size: 500 },
          completeJobBatchDelay: 25,
          failJobBatchDelay: 25,
        },
      },
    });
  }

  async stored() {
    const { rows } = await this.pool.query("SELECT count(*) FROM graphile_worker._private_jobs");
    return Number(rows[0].count);
  }

  async finish(count) {
    while (this.arrived.size < count) await sleep(1);
    while ((await this.stored()) > 0) await sleep(1);
    return count;
  }

  async close() {
    await this.runner?.stop();
    await this.pool.end();
  }
}

async function timed(work) {
  const start = performance.now();
  const count = await work();
  return { count, nanos: Math.round((performance.now() - start) * 1e6) };
}

const workloads = {
  async bulk(trial, { count }) {
    const { nanos } = await timed(() => trial.publish(count));
    const stored = await trial.stored();
    if (stored !== count) throw new Error(`${stored} of ${count} were stored`);
    return { count, nanos };
  },

  async drain(trial, { count }) {
    await trial.publish(count);
    await trial.pool.query("ANALYZE");
    return timed(async () => {
      await trial.consume();
      return trial.finish(count);
    });
  },

  async live(trial, { millis, publishers }) {
    await trial.consume();
    return timed(async () => {
      const end = performance.now() + millis;
      let next = 0;
      const publisher = async () => {
        while (performance.now() < end) await trial.publishWithOrder(next++);
      };
      await Promise.all(times(publishers, publisher));
      return trial.finish(next);
    });
  },

  async latency(trial, { millis, perSecond }) {
    await trial.consume(true);
    // It starts to listen for new jobs a moment after it starts.
    await sleep(200);
    const start = performance.now();
    let sent = 0;
    while (performance.now() - start < millis) {
      await sleep(Math.max(0, start + (sent * 1000) / perSecond - performance.now()));
      await trial.publishWithOrder(sent++);
    }
    await trial.finish(sent);
    return { latencies: trial.latencies };
  },

  async "fan-out"(trial, { count }) {
    await trial.consume();
    return timed(async () => {
      await trial.publish(count);
      return trial.finish(count);
    });
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line);
  const trial = new Trial(order);
  await trial.prepare();
  const result = await workloads[order.workload](trial, order);
  await trial.close();
  console.log(JSON.stringify({ ...result, node: process.version }));
}
process.exit(0);

import { TASK } from "../../test/support/project.mjs";
import { loadSource } from "../lib/source.mjs";

export const { TaskService } = await loadSource("src/core/service.ts");

export const missed = [];
export const ms = (time) => `${time < 10 ? time.toFixed(1) : Math.round(time)} ms`;
export const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

export function report(work, measured, reference, target, holds) {
  if (!holds) missed.push(work);
  console.log(`| ${work} | ${measured} | ${reference} | ${target} | ${holds ? "yes" : "NO"} |`);
}

/** The median time of each job. They take turns, so that noise falls on all alike. A job may return its own time. */
export async function race(rounds, ...jobs) {
  const times = jobs.map(() => []);
  for (let round = -1; round < rounds; round++) {
    for (const [index, job] of jobs.entries()) {
      const start = performance.now();
      const own = await job(round + 1);
      if (round >= 0) times[index].push(typeof own === "number" ? own : performance.now() - start);
    }
  }
  return times.map(median);
}

export function reportRatio(work, [ours, theirs], reference, most) {
  report(
    work,
    `${ms(ours)} (${(ours / theirs).toFixed(2)}×)`,
    `${ms(theirs)}, ${reference}`,
    `at most ${most}×`,
    ours / theirs <= most,
  );
}

export const criteria = (length) =>
  Array.from({ length }, (_, index) => [`Part ${index + 1} works as it should`, `node -e 0 ${index % 5}`]);

export async function approve(project) {
  const service = new TaskService(project.path(TASK));
  await service.approvals.approve(await service.approvals.proposal());
  return service;
}

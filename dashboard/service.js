// Reading the service's routes, with whatever credentials the browser has for this page.

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

async function get(route) {
  // Not the page's own address as the base, since that may have a name and password in it.
  const reply = await fetch(new URL(`v1/${route}`, location.origin + location.pathname),
    {signal: AbortSignal.timeout(15000)});
  if (!reply.ok) throw new Refusal(reply.status, (await reply.json()).Error);
  return reply;
}

export const getJson = async (route) => (await get(route)).json();
export const getText = async (route) => (await get(route)).text();

export const idOf = (job) => job.ActivityID ?? job.JobID;

// A copy of the list of jobs, which fetches only what has changed.
export class JobCopy {
  jobs = new Map();
  #cursor = "";

  async update() {
    for (let more = true; more;) {
      const page = await getJson(`jobs?changedsince=${encodeURIComponent(this.#cursor)}`).catch((error) => {
        if (error.status === 400) [this.#cursor, this.jobs] = ["", new Map()];  // the cursor is no longer good
        throw error;
      });
      for (const gone of page.Removed) this.jobs.delete(idOf(gone));
      for (const job of page.JobInfo) this.jobs.set(idOf(job), job);
      [this.#cursor, more] = [page.Cursor, page.More];
    }
  }

  // The diagnosis of a waiting job can change without counting as a change.
  async refresh(jobs) {
    const names = jobs.filter((job) => job.JobStatus !== "Done").map((job) => `name=${encodeURIComponent(idOf(job))}`);
    for (let first = 0; first < names.length; first += 15) {
      for (const job of (await getJson(`jobs?${names.slice(first, first + 15).join("&")}`)).JobInfo) {
        if (this.jobs.has(idOf(job))) this.jobs.set(idOf(job), job);
      }
    }
  }
}

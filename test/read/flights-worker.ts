import { Flights } from "../../src/shared/flights.ts";

const flights = new Flights<string>();
const arrivals = new Map<string, number>();

/** `/KEY?as=NAME`: the work takes until `readers` requests have come for KEY, and gives NAME. */
export default {
  async fetch(request: Request, _env: unknown, context: ExecutionContext) {
    const { pathname: key, searchParams } = new URL(request.url);
    const name = searchParams.get("as") as string;
    arrivals.set(key, (arrivals.get(key) ?? 0) + 1);

    async function work() {
      while ((arrivals.get(key) as number) < Number(searchParams.get("readers"))) await scheduler.wait(10);
      if (name === "failure") throw new Error("failed");
      return name;
    }

    if (searchParams.has("leave")) {
      // Without waitUntil, workerd drops the work with its request, as it does 30 s after a reader has gone.
      void flights.share(key, searchParams.get("leave") === "for-good" ? { waitUntil() {} } : context, work);
      return new Response("left");
    }
    return new Response(await flights.share(key, context, work).then(({ value }) => value, String));
  },
};

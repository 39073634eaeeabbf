const PULSE_MS = 1000;
const MISSED_PULSES = 3;

interface Flight<T> {
  result: Promise<T>;
  pulses: number;
}

/**
 * Lets identical requests share one piece of work. Work belongs to the request that started it, and when workerd
 * ends that request its promises never settle. So the work shows a pulse, and those who wait take over if it stops.
 */
export class Flights<T> {
  private readonly flights = new Map<string, Flight<T>>();

  async share(
    key: string,
    context: { waitUntil(work: Promise<unknown>): void } | undefined,
    work: () => Promise<T>,
  ): Promise<{ value: T; merged: boolean }> {
    for (let flight = this.flights.get(key); flight; flight = this.flights.get(key)) {
      const landed = await follow(flight);
      if (landed) return { value: landed.value, merged: true };
      this.forget(key, flight);
    }
    const flight: Flight<T> = { result: work(), pulses: 0 };
    const pulse = setInterval(() => flight.pulses++, PULSE_MS);
    const end = (): void => {
      clearInterval(pulse);
      this.forget(key, flight);
    };
    this.flights.set(key, flight);
    const ended = flight.result.then(end, end);
    // This keeps the work going for a while if its own reader leaves.
    context?.waitUntil(ended);
    return { value: await flight.result, merged: false };
  }

  private forget(key: string, flight: Flight<T>): void {
    if (this.flights.get(key) === flight) this.flights.delete(key);
  }
}

/** Undefined if the pulse stops. The timer also tells workerd that this request has not hung. */
function follow<T>(flight: Flight<T>): Promise<{ value: T } | undefined> {
  let seen = flight.pulses;
  let missed = 0;
  let watch: ReturnType<typeof setInterval>;
  return new Promise<{ value: T } | undefined>((resolve, reject) => {
    watch = setInterval(() => {
      missed = flight.pulses === seen ? missed + 1 : 0;
      seen = flight.pulses;
      if (missed >= MISSED_PULSES) resolve(undefined);
    }, PULSE_MS);
    flight.result.then((value) => resolve({ value }), reject);
  }).finally(() => clearInterval(watch));
}

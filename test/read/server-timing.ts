/** What a response's Server-Timing header says that it cost. */
export function costOf(response: Response) {
  const metrics = (response.headers.get("Server-Timing") ?? "").matchAll(/(\w+);desc=(\w+)/g);
  const facts = Object.fromEntries([...metrics].map(([, name, value]) => [name, value]));
  const r2Bytes = Number(facts.r2_bytes);
  const edgeBytes = Number(facts.edge_bytes);
  return { answer: facts.answer, r2Bytes, edgeBytes, bytes: r2Bytes + edgeBytes };
}

// `@` completion.
import { listFiles } from './ripgrep';

const MAX_RESULTS = 30;
/** One listing serves a whole burst of typing. */
const FRESH_MS = 10_000;

const shortestFirst = (a: string, b: string) => a.length - b.length || (a < b ? -1 : 1);

/** Names that start with the query come first, then names that hold it, then paths that do. */
export function rankFiles(files: readonly string[], query: string): string[] {
  const wanted = query.toLowerCase();
  const ranks: [string[], string[], string[]] = [[], [], []];
  for (const path of files) {
    const lower = path.toLowerCase();
    const at = lower.lastIndexOf(wanted);
    if (at < 0) continue;
    const name = lower.lastIndexOf('/') + 1;
    const elsewhere = at > name ? 1 : 2;
    const rank = ranks[lower.startsWith(wanted, name) ? 0 : elsewhere];
    // Keeping only the best few is far quicker than sorting every match.
    const worst = rank[MAX_RESULTS - 1];
    if (worst !== undefined && shortestFirst(path, worst) > 0) continue;
    rank.push(path);
    rank.sort(shortestFirst).splice(MAX_RESULTS);
  }
  return ranks.flat().slice(0, MAX_RESULTS);
}

export class FileFinder {
  #listing?: { root: string; at: number; files: Promise<string[]> };

  async find(ripgrep: string, root: string, query: string): Promise<string[]> {
    if (this.#listing?.root !== root || Date.now() - this.#listing.at > FRESH_MS) {
      this.#listing = { root, at: Date.now(), files: listFiles(ripgrep, root) };
    }
    return rankFiles(await this.#listing.files, query);
  }
}

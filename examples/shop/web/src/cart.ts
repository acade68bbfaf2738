import type { Item } from "./generated/api.ts";

export function total(items: Item[]): number {
  return items.reduce((sum, item) => sum + item.cents, 0);
}

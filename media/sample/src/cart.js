import { percentOf } from './money.js';

const BULK_QUANTITY = 10;
const BULK_PERCENT = 15;
const SHIPPING = 490;
const FREE_SHIPPING_FROM = 5000;

export function lineTotal({ price, quantity }) {
  const full = price * quantity;
  const isBulk = quantity > BULK_QUANTITY;
  return isBulk ? full - percentOf(full, BULK_PERCENT) : full;
}

export function cartTotal(lines) {
  const goods = lines.reduce((sum, line) => sum + lineTotal(line), 0);
  const shipping = goods === 0 || goods >= FREE_SHIPPING_FROM ? 0 : SHIPPING;
  return { goods, shipping, total: goods + shipping };
}

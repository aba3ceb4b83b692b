// The most heap that MicroPython ever had in use, measured from outside at no cost in emulated time.
//
// Garbage does not count, since a collection would free it. So whenever allocations may have passed the peak,
// this traces what is reachable, as MicroPython's own collector would at that instant.
const RAM = 0x20000000;
const BLOCK_BYTES = 16;
const BLOCKS_PER_TABLE_BYTE = 4;
const [FREE, TAIL] = [0, 2]; // the other two states start an object
const RESOLUTION_BYTES = 64;
const SMALLEST_HEAP_BYTES = 100e3;
const CHECKS_PER_SEARCH = 1000;

const USED_BLOCKS = Uint8Array.from({ length: 256 }, (_, byte) => [0, 2, 4, 6].filter((s) => (byte >> s) & 3).length);

class Heap {
  constructor(mcu) {
    Object.assign(this, { core: mcu.core, bytes: mcu.sram, words: new Uint32Array(mcu.sram.buffer) });
    Object.assign(this, { table: 0, tableEnd: 0, pool: 0, checks: 0, changed: false, justTraced: false });
    Object.assign(this, { peakBytes: 0, usedBytes: 0, liveAtMost: 0 });
  }

  noteWrite(address) {
    if (address >= this.table && address < this.tableEnd) this.changed = true;
  }

  check() {
    if (!this.pool && ++this.checks % CHECKS_PER_SEARCH === 0) this.find();
    // An object has no pointer to it until the allocator returns, so each trace is repeated a moment later.
    if (this.justTraced) this.trace();
    this.justTraced &&= this.changed;
    if (!this.changed) return;
    this.changed = false;
    let blocks = 0;
    for (let i = this.table - RAM; i < this.tableEnd - RAM; i++) blocks += USED_BLOCKS[this.bytes[i]];
    const growth = blocks * BLOCK_BYTES - this.usedBytes;
    this.usedBytes += growth;
    this.liveAtMost += Math.abs(growth); // a free may hide an allocation, so it brings the next trace nearer too
    if (this.liveAtMost > this.peakBytes + RESOLUTION_BYTES) {
      this.trace();
      this.justTraced = true;
    }
  }

  trace() {
    this.liveAtMost = this.reachableBytes();
    this.peakBytes = Math.max(this.peakBytes, this.liveAtMost);
  }

  // Finds mp_state_mem_area_t by its contents, as an official image has no symbols: the allocation table's
  // address and length, one or two other tables, then the start and end of a pool of the matching size.
  find() {
    const { words } = this;
    for (let i = 0; i < words.length - 6; i++) {
      const poolBytes = words[i + 1] * BLOCKS_PER_TABLE_BYTE * BLOCK_BYTES;
      if (words[i] >>> 20 !== RAM >>> 20 || poolBytes < SMALLEST_HEAP_BYTES) continue;
      const at = [i + 3, i + 4].find((j) => words[j + 1] - words[j] === poolBytes);
      if (at) {
        Object.assign(this, { table: words[i], tableEnd: words[i] + words[i + 1], pool: words[at], changed: true });
        return;
      }
    }
  }

  reachableBytes() {
    const { bytes, words, pool } = this;
    const table = this.table - RAM;
    const blocks = (this.tableEnd - this.table) * BLOCKS_PER_TABLE_BYTE;
    const stateOf = (block) => (bytes[table + (block >> 2)] >> (2 * (block & 3))) & 3;
    const seen = new Uint8Array(blocks);
    const pending = [];
    const scan = (values, from, to) => {
      for (let i = from; i < to; i++) {
        const offset = (values[i] - pool) | 0;
        const block = offset >> 4;
        if (offset & 15 || block < 0 || block >= blocks || seen[block]) continue;
        seen[block] = 1;
        if (stateOf(block) !== FREE && stateOf(block) !== TAIL) pending.push(block);
      }
    };
    scan(this.core.registers, 0, 16);
    scan(words, 0, table >> 2); // every C variable lies below the heap
    scan(words, (this.core.SP - RAM) >> 2, words.length);
    let reached = 0;
    while (pending.length) {
      const first = pending.pop();
      let end = first + 1;
      while (end < blocks && stateOf(end) === TAIL) end++;
      reached += end - first;
      scan(words, (pool - RAM + first * BLOCK_BYTES) >> 2, (pool - RAM + end * BLOCK_BYTES) >> 2);
    }
    return reached * BLOCK_BYTES;
  }
}

module.exports = { Heap };

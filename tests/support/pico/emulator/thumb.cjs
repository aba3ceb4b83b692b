// A short cut past rp2040js's instruction decoder, for the common Thumb instructions on plain memory.
// It hands anything else back. Results and cycle counts are rp2040js's own: test_emulator.py compares the two.
const SP = 13, LR = 14, PC = 15;
const RAM = 0x20000000;
const FLASH = 0x10000000;

// Loads and stores, numbered as in the instructions that take a register offset.
const STR = 0, STRH = 1, STRB = 2, LDR = 4, LDRH = 5, LDRB = 6;
const MISALIGNMENT = Uint8Array.of(3, 1, 0, 0, 3, 1, 0, 1);

const bitCount = (bits) => (bits ? (bits & 1) + bitCount(bits >> 1) : 0);
const REGISTERS_IN_LIST = Uint8Array.from({ length: 256 }, (_, bits) => bitCount(bits));

// Returns run(instructions, cycles), which executes up to that many of either and says how many instructions.
// It adds to core.cycles, and stops before the addresses in `hooks`, which are in ROM.
function shortCut(mcu, heap, hooks) {
  const { core, sram: ram8, flash: flash8, flash16 } = mcu;
  const r = new Int32Array(core.registers.buffer);
  const [ram16, ram32] = [new Uint16Array(ram8.buffer), new Int32Array(ram8.buffer)];
  const [flash32, rom16] = [new Int32Array(flash8.buffer), new Uint16Array(mcu.bootrom.buffer)];
  const [ramBytes, flashBytes, romBytes] = [ram8.length, flash8.length, mcu.bootrom.byteLength];

  return (instructions, cycleLimit) => {
    let n = core.N, z = core.Z, c = core.C, v = core.V;
    let pc = r[PC] & ~1;
    let cycles = 0;
    let count = 0;
    run: for (; count < instructions && cycles < cycleLimit; count++) {
      let op;
      if (pc >= RAM && pc < RAM + ramBytes) op = ram16[(pc - RAM) >> 1];
      else if (pc >= FLASH && pc < FLASH + flashBytes) op = flash16[(pc - FLASH) >> 1];
      else if (pc >= 0 && pc < romBytes && pc !== hooks[0] && pc !== hooks[1]) op = rom16[pc >> 1];
      else break;

      // Decoding ends an instruction itself, or sets up an access to address a, a sum a + b + carry, or the result a.
      const low = op & 7, middle = (op >> 3) & 7, high = (op >> 8) & 7, five = (op >> 6) & 31, byte = op & 255;
      let target = low, a = 0, b = 0, carry = -1, access = -1;
      switch (op >> 11) {
        case 0: a = r[middle] << five; if (five) c = r[middle] << (five - 1) < 0; break; // LSLS
        case 1: case 2: // LSRS and ASRS
          if (!five) break run;
          a = op & 0x800 ? (r[middle] >>> five) | 0 : r[middle] >> five;
          c = ((r[middle] >> (five - 1)) & 1) === 1;
          break;
        case 3: // ADDS and SUBS, of a register or three bits
          a = r[middle]; b = op & 0x400 ? five & 7 : r[five & 7]; carry = (op >> 9) & 1;
          if (carry) b = ~b;
          break;
        case 4: target = high; a = byte; break; // MOVS
        case 5: target = -1; a = r[high]; b = ~byte; carry = 1; break; // CMP
        case 6: target = high; a = r[high]; b = byte; carry = 0; break; // ADDS
        case 7: target = high; a = r[high]; b = ~byte; carry = 1; break; // SUBS
        case 8:
          if (op & 0x400) { // ADD, MOV, BX and BLX, of any register
            const to = ((op >> 4) & 8) | low, from = (op >> 3) & 15, kind = high & 3;
            if (from === PC || kind === 1) break run;
            if (kind === 3) {
              if (r[from] < 0) break run; // a return from an exception
              const destination = r[from] & ~1;
              if (op & 0x80) r[LR] = pc + 3;
              pc = destination; cycles += 2;
              continue;
            }
            if (to === SP || to === PC) break run;
            r[to] = kind ? r[from] : r[to] + r[from];
            pc += 2; cycles++;
            continue;
          }
          a = r[low]; b = r[middle];
          switch (five) {
            case 0: a &= b; break;
            case 1: a ^= b; break;
            case 2: if (b < 1 || b > 31) break run; c = ((a >>> (32 - b)) & 1) === 1; a <<= b; break;
            case 3: if (b < 1 || b > 31) break run; c = ((a >> (b - 1)) & 1) === 1; a = (a >>> b) | 0; break;
            case 4: if (b < 1 || b > 31) break run; c = ((a >> (b - 1)) & 1) === 1; a >>= b; break;
            case 8: a &= b; target = -1; break; // TST
            case 9: a = 0; b = ~b; carry = 1; break; // NEGS
            case 10: b = ~b; carry = 1; target = -1; break; // CMP
            case 12: a |= b; break;
            case 13: a = Math.imul(a, b); break;
            case 14: a &= ~b; break;
            case 15: a = ~b; break;
            default: break run;
          }
          break;
        case 9: access = LDR; target = high; a = ((pc + 4) & ~3) + 4 * byte; break;
        case 10: case 11: access = (op >> 9) & 7; a = r[middle] + r[five & 7]; break;
        case 12: access = STR; a = r[middle] + 4 * five; break;
        case 13: access = LDR; a = r[middle] + 4 * five; break;
        case 14: access = STRB; a = r[middle] + five; break;
        case 15: access = LDRB; a = r[middle] + five; break;
        case 16: access = STRH; a = r[middle] + 2 * five; break;
        case 17: access = LDRH; a = r[middle] + 2 * five; break;
        case 18: access = STR; target = high; a = r[SP] + 4 * byte; break;
        case 19: access = LDR; target = high; a = r[SP] + 4 * byte; break;
        case 21: r[high] = r[SP] + 4 * byte; pc += 2; cycles++; continue;
        case 22: case 23: {
          const kind = (op >> 8) & 15, listed = REGISTERS_IN_LIST[byte];
          let word = (r[SP] - RAM) >> 2;
          if (kind === 0) r[SP] += (op & 0x80 ? -4 : 4) * (op & 127);
          else if (kind === 2 && op & 0x80) r[low] = r[middle] & (op & 0x40 ? 0xff : 0xffff); // UXTB, UXTH
          else if (word < 9 || word + 9 > ramBytes >> 2) break run;
          else if (kind >> 1 === 2) { // PUSH
            word -= listed + (kind & 1);
            r[SP] = RAM + 4 * word;
            for (let i = 0; i < 8; i++) if ((op >> i) & 1) ram32[word++] = r[i];
            if (kind & 1) ram32[word] = r[LR];
            cycles += listed;
          } else if (kind >> 1 === 6) { // POP
            if (kind & 1 && ram32[word + listed] < 0) break run; // a return from an exception
            for (let i = 0; i < 8; i++) if ((op >> i) & 1) r[i] = ram32[word++];
            if (kind & 1) { pc = (ram32[word++] & ~1) - 2; cycles += 2; }
            r[SP] = RAM + 4 * word;
            cycles += listed;
          } else break run;
          pc += 2; cycles++;
          continue;
        }
        case 26: case 27: { // B, on a condition
          const test = (op >> 9) & 7;
          if (test === 7) break run;
          const holds = test === 0 ? z : test === 1 ? c : test === 2 ? n : test === 3 ? v
            : test === 4 ? c && !z : n === v && (test === 5 || !z);
          if (holds === !(op & 0x100)) { pc += 4 + ((op << 24) >> 23); cycles += 2; } else { pc += 2; cycles++; }
          continue;
        }
        case 28: pc += 4 + ((op << 21) >> 20); cycles += 2; continue; // B
        case 30: { // BL, within 4 MB
          const rest = mcu.readUint16(pc + 2);
          if (rest >> 11 !== 31) break run;
          r[LR] = pc + 5;
          pc += 4 + ((op << 21) >> 9) + 2 * (rest & 0x7ff); cycles += 3;
          continue;
        }
        default: break run;
      }

      if (access >= 0) {
        a |= 0;
        if (a & MISALIGNMENT[access]) break;
        const inRam = a >= RAM && a < RAM + ramBytes;
        if (!inRam && (access <= STRB || a < FLASH || a >= FLASH + flashBytes)) break;
        const at = a - (inRam ? RAM : FLASH);
        if (access === LDR) r[target] = inRam ? ram32[at >> 2] : flash32[at >> 2];
        else if (access === STR) ram32[at >> 2] = r[target];
        else if (access === STRH) ram16[at >> 1] = r[target];
        else if (access === STRB) { ram8[at] = r[target]; heap.noteWrite(a); }
        else if (access === LDRH) r[target] = inRam ? ram16[at >> 1] : flash16[at >> 1];
        else if (access === LDRB) r[target] = inRam ? ram8[at] : flash8[at];
        else break;
        cycles++;
      } else {
        if (carry >= 0) {
          const sum = (a + b + carry) | 0;
          c = ((a & b) | ((a | b) & ~sum)) < 0;
          v = ((a ^ sum) & (b ^ sum)) < 0;
          a = sum;
        }
        n = a < 0; z = a === 0;
        if (target >= 0) r[target] = a;
      }
      pc += 2; cycles++;
    }
    core.N = n; core.Z = z; core.C = c; core.V = v;
    r[PC] = pc;
    core.cycles += cycles;
    return count;
  };
}

module.exports = { shortCut };

// Section 2: the encoding, hashes, signatures and dice. Byte strings travel as hex, as they do in JSON.
import { createHash, createPublicKey, verify } from "node:crypto";

const P = 2n ** 255n - 19n;
const C = 0x05fc536d880238b13933c6d305acdfd5f098eff289f4c345b027b2c28f95e826n;
const SMALL_ORDER = [0n, 1n, P - 1n, C, P - C];

export const utf8 = (text) => Buffer.from(text).toString("hex");
export const byte = (n) => n.toString(16).padStart(2, "0");
const u32 = (n) => n.toString(16).padStart(8, "0");
const labelled = (purpose, hex) => Buffer.from(utf8(`p2p-chicago/1/${purpose}\0`) + hex, "hex");

export const hash = (purpose, hex) => createHash("sha256").update(labelled(purpose, hex)).digest("hex");

/** For values that fit the schema: on those, JSON.stringify escapes exactly what the spec does. */
export function enc(value) {
  if (Array.isArray(value)) return `[${value.map(enc).join(",")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const members = Object.keys(value).sort().map((key) => `${enc(key)}:${enc(value[key])}`);
  return `{${members.join(",")}}`;
}

export function isSound(key) {
  const y = BigInt(`0x${Buffer.from(key, "hex").reverse().toString("hex")}`) % 2n ** 255n;
  return y < P && !SMALL_ORDER.includes(y);
}

/** OpenSSL checks without the cofactor and refuses a large S, as the spec asks. */
export function isSigned(key, purpose, hex, signature) {
  const x = Buffer.from(key, "hex").toString("base64url");
  const publicKey = createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x }, format: "jwk" });
  return verify(null, labelled(purpose, hex), publicKey, Buffer.from(signature, "hex"));
}

export class Dice {
  #key;
  #blocks = 0;
  #unread = [];

  constructor(key) {
    this.#key = key;
  }

  below(n) {
    for (;;) {
      if (this.#unread.length === 0) {
        this.#unread = [...Buffer.from(hash("stream", this.#key + u32(this.#blocks++)), "hex")];
      }
      const b = this.#unread.shift();
      if (b < 256 - (256 % n)) return b % n;
    }
  }

  shuffled(items) {
    const x = [...items];
    for (let i = x.length - 1; i >= 1; i--) {
      const j = this.below(i + 1);
      [x[i], x[j]] = [x[j], x[i]];
    }
    return x;
  }
}

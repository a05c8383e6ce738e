// One program in four languages, for laws.rs, which says what each first argument does.
const fs = require('fs');
const [what, word] = process.argv.slice(2);
if (what === 'echo') {
  const text = fs.readFileSync(0);
  fs.writeSync(1, text);
  fs.writeSync(2, text);
  process.exit(Number(word));
}
if (what === 'read') {
  fs.writeSync(1, fs.existsSync(word) ? fs.readFileSync(word) : Buffer.from('none\n'));
  process.exit(0);
}
const room = Buffer.alloc(1);
fs.readSync(fs.openSync(word, 'r'), room);
const byte = room.toString();
if (byte === 'k') process.kill(process.pid, 'SIGKILL');
if (byte === 'h') setTimeout(() => {}, 60000);
console.log(byte === 'w' ? 'wrong' : 'right');
process.exitCode = Number(byte === 's');

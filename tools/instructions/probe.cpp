// Answers questions about LLVM's AMDGPU instructions: `probe PROCESSOR FEATURES`.
//
// Each line of input gets one line of output, in fields with tabs between them:
//
//   opcodes                -> the number of LLVM's opcodes
//   describe OPCODE        -> name, results, implicit reads, implicit writes, operands
//   registers CLASS        -> width in bits, then ID:NAME for each register of the class
//   encode OPCODE OPERANDS -> bytes, opcode, operands, text
//   decode BYTES           -> the same; the bytes are those that the instruction takes
//   flush                  -> nothing; sends the answers so far
//
// Bytes are hex. An operand is rID for a register, or a number. The answer is `refused` where
// LLVM has none, and `crashed` where it dies, as it does on some invalid words.

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"

#include <csetjmp>
#include <csignal>
#include <iostream>
#include <memory>

using namespace llvm;

namespace {

class Probe {
public:
  Probe(const Target &target, const Triple &triple, StringRef processor, StringRef features)
      : target(target), registers(target.createMCRegInfo(triple)),
        syntax(target.createMCAsmInfo(*registers, triple, options)),
        subtarget(target.createMCSubtargetInfo(triple, processor, features)),
        opcodes(target.createMCInstrInfo()),
        context(triple, syntax.get(), registers.get(), subtarget.get()),
        printer(target.createMCInstPrinter(triple, 0, *syntax, *opcodes, *registers)),
        encoder(target.createMCCodeEmitter(*opcodes, context)) {}

  std::string answer(StringRef question) {
    auto [verb, rest] = question.split(' ');
    if (verb == "decode")
      return decode(fromHex(rest));
    if (verb == "encode")
      return encode(rest);
    if (verb == "describe")
      return describe(number(rest));
    if (verb == "registers")
      return listRegisters(registers->getRegClass(number(rest)));
    if (verb == "opcodes")
      return utostr(opcodes->getNumOpcodes());
    return "refused";
  }

private:
  static int64_t number(StringRef text) { return std::stoll(text.str()); }

  std::string decode(const std::string &bytes) {
    // Made on first use, since LLVM has no disassembler for gfx6 and gfx7.
    if (!decoder)
      decoder.reset(target.createMCDisassembler(*subtarget, context));
    MCInst instruction;
    uint64_t length = 0;
    auto status =
        decoder->getInstruction(instruction, length, arrayRefFromStringRef(bytes), 0, nulls());
    if (status == MCDisassembler::Fail)
      return "refused";
    return report(StringRef(bytes).take_front(length), instruction);
  }

  std::string encode(StringRef question) {
    auto [opcode, operands] = question.split(' ');
    MCInst instruction;
    instruction.setOpcode(number(opcode));
    for (StringRef operand : split(operands, ' ')) {
      if (operand.consume_front("r"))
        instruction.addOperand(MCOperand::createReg(number(operand)));
      else if (!operand.empty())
        instruction.addOperand(MCOperand::createImm(number(operand)));
    }
    SmallString<24> bytes;
    SmallVector<MCFixup> fixups;
    encoder->encodeInstruction(instruction, bytes, fixups, *subtarget);
    return report(bytes, instruction);
  }

  std::string report(StringRef bytes, const MCInst &instruction) {
    std::string line, text;
    raw_string_ostream out(line), textOut(text);
    out << toHex(bytes, true) << '\t' << instruction.getOpcode() << '\t';
    for (const MCOperand &operand : instruction) {
      if (operand.isReg())
        out << 'r' << operand.getReg().id() << ' ';
      else if (operand.isImm())
        out << operand.getImm() << ' ';
      else
        out << "expression ";
    }
    printer->printInst(&instruction, 0, "", *subtarget, textOut);
    // On some invalid words the printer reads past its own tables.
    if (!all_of(StringRef(text).trim(), isPrint))
      return "crashed";
    out << '\t' << StringRef(text).trim();
    return line;
  }

  // Each operand is CLASS,TYPE,TIED, with -1 for no class and for no operand that it is tied to.
  std::string describe(unsigned opcode) {
    const MCInstrDesc &description = opcodes->get(opcode);
    if (description.isPseudo() || description.getSize() == 0)
      return "refused";
    std::string line;
    raw_string_ostream out(line);
    out << opcodes->getName(opcode) << '\t' << description.getNumDefs() << '\t';
    for (auto implicit : {description.implicit_uses(), description.implicit_defs()}) {
      for (MCPhysReg id : implicit)
        out << registers->getName(id) << ' ';
      out << '\t';
    }
    unsigned mode = subtarget->getHwMode(MCSubtargetInfo::HwMode_RegInfo);
    for (auto [index, operand] : enumerate(description.operands()))
      out << opcodes->getOpRegClassID(operand, mode) << ',' << unsigned(operand.OperandType) << ','
          << description.getOperandConstraint(index, MCOI::TIED_TO) << ' ';
    return line;
  }

  std::string listRegisters(const MCRegisterClass &registerClass) {
    std::string line = utostr(registerClass.getSizeInBits());
    for (MCPhysReg id : registerClass)
      line += '\t' + utostr(id) + ':' + registers->getName(id);
    return line;
  }

  const Target &target;
  MCTargetOptions options;
  std::unique_ptr<MCRegisterInfo> registers;
  std::unique_ptr<MCAsmInfo> syntax;
  std::unique_ptr<MCSubtargetInfo> subtarget;
  std::unique_ptr<MCInstrInfo> opcodes;
  MCContext context;
  std::unique_ptr<MCInstPrinter> printer;
  std::unique_ptr<MCCodeEmitter> encoder;
  std::unique_ptr<MCDisassembler> decoder;
};

sigjmp_buf beforeQuestion;

void surviveCrashes() {
  struct sigaction action = {};
  action.sa_handler = [](int) { siglongjmp(beforeQuestion, 1); };
  action.sa_flags = SA_NODEFER;
  for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT})
    sigaction(signal, &action, nullptr);
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 3) {
    std::cerr << "usage: probe PROCESSOR FEATURES\n";
    return 2;
  }
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  Triple triple("amdgcn-amd-amdhsa");
  std::string error;
  Probe probe(*TargetRegistry::lookupTarget(triple, error), triple, argv[1], argv[2]);

  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  surviveCrashes();
  for (std::string question; std::getline(std::cin, question);) {
    if (question == "flush")
      std::cout.flush();
    else if (sigsetjmp(beforeQuestion, 0) == 0)
      std::cout << probe.answer(question) << '\n';
    else
      std::cout << "crashed\n";
  }
}

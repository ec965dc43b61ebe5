// Elementary functions and random draws as inline, branch-free IR, so that they fuse into vector loops.
//
// Reals are float or double, scalar or in a fixed vector of any width. Results are within a few units in the last
// place, and right for NaN, infinities, zeros and denormals. The builder's fast-math flags are ignored. The builder
// must stand in a function that a Machine has prepared, whose features choose the instructions. The C library is
// called only for the sine and cosine of huge angles, and for those two and powers where there is no fused
// multiply-add.
#pragma once

namespace llvm {
class IRBuilderBase;
class Type;
class Value;
} // namespace llvm

namespace tl::codegen {

llvm::Value* emitExp(llvm::IRBuilderBase& builder, llvm::Value* x);
llvm::Value* emitLog(llvm::IRBuilderBase& builder, llvm::Value* x);
llvm::Value* emitTanh(llvm::IRBuilderBase& builder, llvm::Value* x);
llvm::Value* emitSigmoid(llvm::IRBuilderBase& builder, llvm::Value* x);
llvm::Value* emitSoftplus(llvm::IRBuilderBase& builder, llvm::Value* x);
/// x Φ(x), with the exact normal distribution Φ.
llvm::Value* emitGelu(llvm::IRBuilderBase& builder, llvm::Value* x);
llvm::Value* emitSin(llvm::IRBuilderBase& builder, llvm::Value* x);
llvm::Value* emitCos(llvm::IRBuilderBase& builder, llvm::Value* x);
/// As C's `pow`. Both operands have one type.
llvm::Value* emitPow(llvm::IRBuilderBase& builder, llvm::Value* x, llvm::Value* y);

/// The hash of `key` followed by `value`. Each is an i64 or a vector of them; a scalar beside a vector is repeated.
llvm::Value* emitMix(llvm::IRBuilderBase& builder, llvm::Value* key, llvm::Value* value);
/// A draw from the open interval (0, 1) for each lane of a result of emitMix. `realType` gives the precision.
llvm::Value* emitUniform(llvm::IRBuilderBase& builder, llvm::Value* hash, llvm::Type* realType);
/// Likewise from the standard normal distribution.
llvm::Value* emitNormal(llvm::IRBuilderBase& builder, llvm::Value* hash, llvm::Type* realType);

} // namespace tl::codegen

#include "divgroup/names.hpp"

// The methods have their names in grouping/methods.cpp.
namespace divgroup {

template <>
NamedChoices<CorpusFormat> named_choices() {
  using enum CorpusFormat;
  static constexpr NamedChoice<CorpusFormat> kNames[] = {{"auto", kAuto}, {"text", kText}};
  return kNames;
}

template <>
NamedChoices<Device> named_choices() {
  using enum Device;
  static constexpr NamedChoice<Device> kNames[] = {
      {"auto", kAuto}, {"cpu", kCpu}, {"cuda", kCuda}, {"reference", kReference}};
  return kNames;
}

template <>
NamedChoices<EncodeFormat> named_choices() {
  using enum EncodeFormat;
  static constexpr NamedChoice<EncodeFormat> kNames[] = {{"groups", kGroups},
                                                         {"concat", kConcat},
                                                         {"marian", kMarian},
                                                         {"opennmt", kOpenNmt},
                                                         {"sockeye", kSockeye}};
  return kNames;
}

template <>
NamedChoices<Metric> named_choices() {
  using enum Metric;
  static constexpr NamedChoice<Metric> kNames[] = {{"cosine", kCosine}, {"euclidean", kEuclidean}};
  return kNames;
}

template <>
NamedChoices<NumberType> named_choices() {
  using enum NumberType;
  static constexpr NamedChoice<NumberType> kNames[] = {
      {"float16", kFloat16}, {"bfloat16", kBfloat16}, {"float32", kFloat32}, {"float64", kFloat64}};
  return kNames;
}

template <>
NamedChoices<OperationKind> named_choices() {
  using enum OperationKind;
  static constexpr NamedChoice<OperationKind> kNames[] = {
      {"add", kAdd}, {"swap", kSwap}, {"move", kMove}, {"exchange", kExchange}};
  return kNames;
}

template <>
NamedChoices<SelectMethod> named_choices() {
  using enum SelectMethod;
  static constexpr NamedChoice<SelectMethod> kNames[] = {
      {"dips", kDips}, {"dpp", kDpp}, {"ssr", kSsr}};
  return kNames;
}

template <>
NamedChoices<TableFormat> named_choices() {
  using enum TableFormat;
  static constexpr NamedChoice<TableFormat> kNames[] = {{"auto", kAuto},
                                                        {"tab", kTab},
                                                        {"space", kSpace},
                                                        {"colon", kColon},
                                                        {"comma", kComma},
                                                        {"semicolon", kSemicolon},
                                                        {"count-first", kCountFirst}};
  return kNames;
}

template <>
NamedChoices<TokenSimilarity> named_choices() {
  using enum TokenSimilarity;
  static constexpr NamedChoice<TokenSimilarity> kNames[] = {
      {"gaussian", kGaussian}, {"cosine", kCosine}, {"raw-gaussian", kRawGaussian}};
  return kNames;
}

template <>
NamedChoices<UnknownWords> named_choices() {
  using enum UnknownWords;
  static constexpr NamedChoice<UnknownWords> kNames[] = {
      {"auto", kAuto}, {"reserve", kReserve}, {"hash", kHash}, {"error", kError}};
  return kNames;
}

template <>
NamedChoices<VectorsFormat> named_choices() {
  using enum VectorsFormat;
  static constexpr NamedChoice<VectorsFormat> kNames[] = {
      {"auto", kAuto},   {"word2vec", kWord2vec}, {"glove", kGlove}, {"binary", kBinary},
      {"npy", kNpy},     {"matrix", kMatrix},     {"npz", kNpz},     {"safetensors", kSafetensors},
      {"fvecs", kFvecs}, {"jsonl", kJsonLines}};
  return kNames;
}

}  // namespace divgroup

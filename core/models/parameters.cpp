#include "models/parameters.h"

#include <ATen/CPUGeneratorImpl.h>

#include "util/hash.h"
#include "util/random.h"

namespace itsrec {

Tensor Parameters::sampleNormal(const std::string& name, at::IntArrayRef shape, double standardDeviation) const {
    return at::empty(shape).normal_(0, standardDeviation,
                                    at::detail::createCPUGenerator(hashCombine(m_seed, hash64(name))));
}

Tensor Parameters::addParameter(const std::string& name, const Tensor& value, bool isEmbedding) {
    m_parameters.push_back(
        {.name = name, .value = value.to(m_device).requires_grad_(!isEmbedding), .isEmbedding = isEmbedding});
    return m_parameters.back().value;
}

Tensor Parameters::addNormal(const std::string& name, at::IntArrayRef shape, double standardDeviation) {
    return addParameter(name, sampleNormal(name, shape, standardDeviation), false);
}

Tensor Parameters::addConstant(const std::string& name, at::IntArrayRef shape, double value) {
    return addParameter(name, at::full(shape, value, at::kFloat), false);
}

Tensor Parameters::addEmbedding(const std::string& name, int64_t rowCount, int64_t embeddingDim,
                                double standardDeviation) {
    const Tensor value = sampleNormal(name, {rowCount, embeddingDim}, standardDeviation);
    value[0].zero_();
    return addParameter(name, value, true);
}

NamedTensors Parameters::cloneStateDict() const {
    NamedTensors copies;
    for (const Parameter& parameter : m_parameters) copies[parameter.name] = parameter.value.detach().clone();
    return copies;
}

void Parameters::loadStateDict(const NamedTensors& stateDict) const {
    for (const Parameter& parameter : m_parameters) parameter.value.detach().copy_(stateDict.at(parameter.name));
}

Linear::Linear(Parameters& parameters, const std::string& name, int64_t inFeatures, int64_t outFeatures)
    : weight(parameters.addNormal(name + ".weight", {inFeatures, outFeatures},
                                  1 / std::sqrt(3.0 * static_cast<double>(inFeatures)))),
      bias(parameters.addConstant(name + ".bias", {outFeatures}, 0)) {}

LayerNorm::LayerNorm(Parameters& parameters, const std::string& name, int64_t hiddenSize)
    : weight(parameters.addConstant(name + ".gain", {hiddenSize}, 1)),
      bias(parameters.addConstant(name + ".bias", {hiddenSize}, 0)) {}

}  // namespace itsrec

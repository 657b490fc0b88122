#pragma once

#include "ops/ops.h"
#include "ops/safetensors.h"

namespace itsrec {

struct Parameter {
    std::string name;  ///< The tensor's name in checkpoints.
    Tensor value;
    bool isEmbedding = false;  ///< Read through ForwardContext::lookupRows(); has sparse gradients.
};

/// The parameters of a network. Each is initialised from a hash of the seed and its name, so a parameter that two
/// variants of a model have in common starts from the same values in both.
class Parameters {
public:
    Parameters(int seed, at::Device device) : m_seed(seed), m_device(device) {}

    /// Registers and returns a parameter drawn from N(0, standardDeviation^2).
    Tensor addNormal(const std::string& name, at::IntArrayRef shape, double standardDeviation);
    /// Registers and returns a parameter filled with `value`.
    Tensor addConstant(const std::string& name, at::IntArrayRef shape, double value);
    /// Registers and returns an embedding table [rowCount, embeddingDim], drawn from N(0, standardDeviation^2). Row 0
    /// is zero and is never trained: it is the embedding of every key without training interactions.
    Tensor addEmbedding(const std::string& name, int64_t rowCount, int64_t embeddingDim, double standardDeviation);

    const std::vector<Parameter>& getAll() const { return m_parameters; }
    at::Device getDevice() const { return m_device; }
    /// Returns a detached copy of every parameter, by name.
    NamedTensors cloneStateDict() const;
    /// Copies `stateDict` into the parameters in place. Throws std::out_of_range if it lacks one of their names.
    void loadStateDict(const NamedTensors& stateDict) const;

private:
    Tensor sampleNormal(const std::string& name, at::IntArrayRef shape, double standardDeviation) const;
    Tensor addParameter(const std::string& name, const Tensor& value, bool isEmbedding);

    int m_seed;
    at::Device m_device;
    std::vector<Parameter> m_parameters;
};

/// y = x weight + bias, for x of shape [n, inFeatures].
struct Linear {
    Linear(Parameters& parameters, const std::string& name, int64_t inFeatures, int64_t outFeatures);
    Tensor operator()(const Tensor& x) const { return ops::linear(x, weight, bias, false); }
    Tensor forwardWithRelu(const Tensor& x) const { return ops::linear(x, weight, bias, true); }

    Tensor weight;  ///< [inFeatures, outFeatures], the transpose of PyTorch's layout.
    Tensor bias;
};

/// Layer normalisation of the rows of x [n, hiddenSize], with a learned weight and bias.
struct LayerNorm {
    LayerNorm(Parameters& parameters, const std::string& name, int64_t hiddenSize);
    Tensor operator()(const Tensor& x) const { return ops::layerNorm(x, weight, bias); }

    Tensor weight;
    Tensor bias;
};

}  // namespace itsrec

#include "experiment/epoch_metrics.h"

namespace itsrec {

void to_json(Json& json, const EpochMetrics& epoch) {
    json = {{"epoch", epoch.number},
            {"loss", epoch.loss},
            {"hr@10", epoch.hitRate},
            {"ndcg@10", epoch.ndcg},
            {"train_seconds", epoch.trainSeconds},
            {"validation_seconds", epoch.validationSeconds},
            {"examples", epoch.exampleCount}};
}

void from_json(const Json& json, EpochMetrics& epoch) {
    epoch = {.number = json.at("epoch"),
             .loss = json.at("loss"),
             .hitRate = json.at("hr@10"),
             .ndcg = json.at("ndcg@10"),
             .trainSeconds = json.at("train_seconds"),
             .validationSeconds = json.at("validation_seconds"),
             .exampleCount = json.at("examples")};
}

}  // namespace itsrec

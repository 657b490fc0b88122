#include "config/schema.h"

#include "config/settings.h"

namespace itsrec {
namespace {

bool isNeural(const Settings& settings) { return settings.getModel().family != ModelFamily::Heuristic; }
bool usesText(const Settings& settings) { return !settings.getTextFields().empty(); }
bool trainsWithText(const Settings& settings) { return isNeural(settings) && usesText(settings); }
bool usesCandidateText(const Settings& settings) {
    return trainsWithText(settings) && settings.getBool("text.in_candidates") &&
           settings.getTextFields() != Strings{"reviews"};
}
bool usesPretrainedEncoder(const Settings& settings) {
    return usesText(settings) && settings.getString("text.encoder") != tfidfEncoderName;
}
bool usesReviews(const Settings& settings) {
    return contains(settings.getTextFields(), "reviews") || contains(settings.getTextFields(), availableFields);
}
bool limitsReviews(const Settings& settings) {
    return usesReviews(settings) && settings.getString("reviews.strategy") != "all";
}
bool usesSampledSoftmax(const Settings& settings) {
    return isNeural(settings) && settings.getString("train.loss") == "sampled_softmax";
}

bool isSeedDependent(const Settings& settings) { return isNeural(settings) || settings.hasSeedDependentReviews(); }

using SettingSpecList = std::vector<SettingSpec>;

// clang-format off
SettingSpecList makeFileSettingSpecs() {
    const Json emptyList = Json::array();
    const Strings dateOrders{"auto", "day_first", "month_first"};
    return {
        {.key = "data.columns.user", .label = "User", .defaultValue = "",
         .help = "The column of user ids. If empty, it is detected from the header."},
        {.key = "data.columns.item", .label = "Item", .defaultValue = "", .help = "The column of item ids."},
        {.key = "data.columns.time", .label = "Time", .defaultValue = emptyList,
         .help = "The timestamp column, or a date column and a time-of-day column; none if the rows are in "
                 "chronological order."},
        {.key = "data.columns.review", .label = "Review", .defaultValue = "",
         .help = "The column of review text, in the reviews file if there is one; none to load no reviews."},
        {.key = "data.columns.votes", .label = "Votes", .defaultValue = "",
         .help = "The column of helpful votes, or none."},
        {.key = "data.columns.title", .label = "Title", .defaultValue = emptyList,
         .help = "The columns that are concatenated into the title, in the item file if there is one; or none."},
        {.key = "data.columns.description", .label = "Description", .defaultValue = emptyList,
         .help = "The columns that are concatenated into the description, such as brand,genres; or none."},
        {.key = "data.sheet", .label = "Sheet", .defaultValue = "",
         .help = "The sheet of a workbook, or the member of a zip archive, if there are several."},
        {.key = "data.encoding", .label = "Encoding", .defaultValue = "UTF-8",
         .help = "The character encoding of text files, such as windows-1252 or UTF-16."},
        {.key = "data.date_order", .label = "Date order", .defaultValue = "auto", .choices = dateOrders,
         .help = "The order of day and month, as in 03/04/2021, if every date in the column is ambiguous."},
        {.key = "data.items.columns.item", .label = "Item", .defaultValue = "",
         .help = "The item file's column of item ids."},
        {.key = "data.items.sheet", .label = "Sheet", .defaultValue = "", .help = "The item file's sheet."},
        {.key = "data.items.encoding", .label = "Encoding", .defaultValue = "",
         .help = "The item file's character encoding. If empty, data.encoding applies."},
        {.key = "data.reviews.columns.user", .label = "User", .defaultValue = "",
         .help = "The reviews file's column of user ids, or none."},
        {.key = "data.reviews.columns.item", .label = "Item", .defaultValue = "",
         .help = "The reviews file's column of item ids."},
        {.key = "data.reviews.columns.time", .label = "Time", .defaultValue = emptyList,
         .help = "The reviews file's timestamp column, or none."},
        {.key = "data.reviews.sheet", .label = "Sheet", .defaultValue = "", .help = "The reviews file's sheet."},
        {.key = "data.reviews.encoding", .label = "Encoding", .defaultValue = "",
         .help = "The reviews file's character encoding. If empty, data.encoding applies."},
        {.key = "data.reviews.date_order", .label = "Date order", .defaultValue = "auto", .choices = dateOrders,
         .help = "The order of day and month in the reviews file."},
    };
}

SettingSpecList makeFilterSettingSpecs() {
    return {
        {.key = "data.exclude", .label = "Exclude rows where", .gridName = "Leave out rows where",
         .defaultValue = Json::array(),
         .help = "Conditions that exclude a row, such as rating<3,status=returned. The operators are = != < <= > >=."},
        {.key = "data.user_share", .label = "User sampling fraction", .gridName = "Share of users", .defaultValue = 1.0,
         .minValue = 0.0001, .maxValue = 1,
         .help = "The fraction of users to sample, by a fixed hash, for a quick trial."},
        {.key = "data.require", .label = "Required text", .defaultValue = Json::array(),
         .paperValue = Json::array({availableFields}), .choices = getTextFieldNames(),
         .help = "Rows that lack one of these text fields are dropped before the other filters."},
        {.key = "data.repeats", .label = "Repeat interactions", .gridName = "Repeat purchases", .defaultValue = "first",
         .choices = {"first", "keep"},
         .help = "first keeps a user's first interaction with each item. keep retains repeat interactions, and seen "
                 "items remain candidates."},
        {.key = "data.min_user", .label = "Min interactions per user", .gridName = "Least per user", .defaultValue = 5,
         .minValue = 1, .maxValue = 100000,
         .help = "The user k-core threshold: users with fewer interactions are dropped."},
        {.key = "data.min_item", .label = "Min interactions per item", .gridName = "Least per item", .defaultValue = 1,
         .minValue = 1, .maxValue = 100000,
         .help = "The item k-core threshold: items with fewer interactions are dropped. Both filters repeat until "
                 "they converge."},
        {.key = "data.ties", .label = "Tie-breaking", .gridName = "Equal times", .defaultValue = "shuffle",
         .choices = {"shuffle", "file"},
         .help = "The order of a user's interactions with equal timestamps: by a fixed hash, or file order."},
        {.key = "split.method", .label = "Split", .defaultValue = "time", .paperValue = "leave_one_out",
         .choices = {"time", "leave_one_out"},
         .help = "time is a global temporal split. leave_one_out holds out each user's last two items, and is the "
                 "default without timestamps."},
        {.key = "split.hidden_items", .label = "Cold-start holdout", .gridName = "Hidden items", .defaultValue = 0.0,
         .minValue = 0, .maxValue = 0.5,
         .help = "The fraction of items that is held out of training, with their reviews, to evaluate cold-start "
                 "recommendation."},
    };
}

SettingSpecList makeTextSettingSpecs() {
    return {
        {.key = "text.fields", .label = "Text fields", .defaultValue = Json::array({availableFields}),
         .choices = getTextFieldNames(),
         .help = "The text fields that are added to each item's ID embedding. available means every field, and "
                 "all_but_reviews the item metadata."},
        {.key = "text.encoder", .label = "Encoder", .defaultValue = tfidfEncoderName,
         .paperValue = "google-bert/bert-base-uncased", .isApplicable = usesText,
         .help = "lexical (TF-IDF + SVD, no download), or the Hugging Face id or directory of a BERT model."},
        {.key = "text.precision", .label = "Precision", .defaultValue = "auto",
         .choices = {"auto", "fp32", "bf16", "int8"}, .isApplicable = usesPretrainedEncoder,
         .help = "The encoder's numeric precision. auto is bf16 if the processor supports it, else fp32. int8 "
                 "quantisation is faster than fp32, and less exact."},
        {.key = "text.max_tokens", .label = "Max tokens per text", .gridName = "Tokens per text", .defaultValue = 256,
         .paperValue = 100, .minValue = 4, .maxValue = 512, .isApplicable = usesPretrainedEncoder,
         .help = "Longer texts are truncated. If the encoder's own limit is lower, that applies."},
        {.key = "text.english_only", .label = "ASCII only", .gridName = "English characters only",
         .defaultValue = false, .paperValue = true, .isApplicable = usesText,
         .help = "Remove non-ASCII characters before encoding, as the paper does."},
        {.key = "text.in_candidates", .label = "Text in output embeddings", .gridName = "Text in candidates",
         .defaultValue = true, .isApplicable = usesText,
         .help = "Add text to the output (candidate) embeddings too, so that cold-start items can be ranked."},
        {.key = "text.neighbours", .label = "Cold-start neighbours", .gridName = "Neighbours of a new item",
         .defaultValue = 64, .paperValue = 0, .minValue = 0, .maxValue = 256, .isApplicable = usesCandidateText,
         .help = "k of the cold-start k-NN: a cold-start item is scored from the k warm items most similar in title "
                 "and description. 0 disables it."},
        {.key = "reviews.strategy", .label = "Review strategy", .defaultValue = "all",
         .choices = {"all", "helpful", "recent", "random"}, .isApplicable = usesReviews,
         .help = "Which of an item's review embeddings are averaged. Votes are totals at export time, so helpful "
                 "sees future votes."},
        {.key = "reviews.count", .label = "Reviews per item", .defaultValue = 20, .minValue = 1, .maxValue = 100000,
         .isApplicable = limitsReviews,
         .help = "The maximum number of reviews per item under helpful, recent and random."},
        {.key = "reviews.leak", .label = "Leak held-out reviews", .defaultValue = false, .isApplicable = usesReviews,
         .help = "Also use reviews of held-out interactions, as the paper does, to measure label leakage. Runs are "
                 "marked leaky."},
        {.key = "reviews.placebo", .label = "Permutation control", .gridName = "Placebo reviews", .defaultValue = false,
         .isApplicable = usesReviews,
         .help = "Shuffle reviews among items, preserving each item's review count, as a control for review content."},
    };
}

SettingSpecList makeModelSettingSpecs() {
    Strings modelNames;
    for (const ModelDescriptor& descriptor : getModelDescriptors()) modelNames.push_back(descriptor.name);
    return {
        {.key = "model.kind", .label = "Model architecture", .gridName = "Model", .defaultValue = modelNames.front(),
         .choices = modelNames,
         .help = "The architecture. pop is most popular, transitions a Markov chain, nearest_text content k-NN, and "
                 "blend a weighted ensemble."},
        {.key = "model.width", .label = "Embedding size", .gridName = "Width", .defaultValue = 64, .minValue = 4,
         .maxValue = 1024, .isApplicable = isNeural,
         .help = "The dimension of the item embeddings, which is also the hidden size."},
        {.key = "model.layers", .label = "Layers", .defaultValue = 2, .minValue = 1, .maxValue = 12,
         .help = "The number of attention blocks or recurrent layers."},
        {.key = "model.heads", .label = "Attention heads", .gridName = "Heads", .defaultValue = 2, .paperValue = 1,
         .minValue = 1, .maxValue = 16, .help = "The number of attention heads. It must divide model.width."},
        {.key = "model.max_length", .label = "History length", .defaultValue = 50, .paperValue = 100, .minValue = 2,
         .maxValue = 2000,
         .help = "The maximum sequence length: the number of most recent items that the model receives."},
        {.key = "model.dropout", .label = "Dropout", .defaultValue = 0.5, .minValue = 0, .maxValue = 0.95,
         .isApplicable = isNeural, .help = "The dropout rate of activations in training."},
        {.key = "model.recency", .label = "Input EMA weight", .gridName = "Recency", .defaultValue = 2.0,
         .paperValue = 0.0, .minValue = 0, .maxValue = 10,
         .help = "The weight of the exponential moving average (EMA) of the inputs, which is added to each input. 0 "
                 "disables it."},
        {.key = "model.id_dropout", .label = "ID dropout", .defaultValue = 0.2, .paperValue = 0.0, .minValue = 0,
         .maxValue = 0.95, .isApplicable = trainsWithText,
         .help = "The dropout rate of ID embeddings in training, which makes the model rely more on text."},
        {.key = "model.mask_share", .label = "Mask probability", .gridName = "Masked share", .defaultValue = 0.4,
         .minValue = 0.01, .maxValue = 0.9,
         .help = "The probability that BERT4Rec masks an item of a history, and predicts it."},
    };
}

SettingSpecList makeTrainingSettingSpecs() {
    return {
        {.key = "train.loss", .label = "Loss", .defaultValue = "sampled_softmax", .paperValue = "bce",
         .choices = {"sampled_softmax", "bce", "softmax", "bpr"}, .isApplicable = isNeural,
         .help = "Sampled or full softmax; or, with one negative, binary cross-entropy (bce) or Bayesian "
                 "personalised ranking (bpr)."},
        {.key = "train.negatives", .label = "Number of negatives", .gridName = "Negatives", .defaultValue = 512,
         .minValue = 1, .maxValue = 65536, .isApplicable = usesSampledSoftmax,
         .help = "The number of negatives under sampled_softmax, sampled once for each thread's shard of a batch."},
        {.key = "train.popular_negatives", .label = "Popularity-sampled fraction", .gridName = "Popular negatives",
         .defaultValue = 0.5, .minValue = 0, .maxValue = 0.9, .isApplicable = usesSampledSoftmax,
         .help = "The fraction of negatives that is sampled by popularity instead of uniformly. The loss applies the "
                 "logQ correction."},
        {.key = "train.batch", .label = "Batch size", .gridName = "Batch", .defaultValue = 256, .paperValue = 1024,
         .minValue = 1, .maxValue = 65536, .isApplicable = isNeural,
         .help = "The number of examples per step. Unless it is set, it is halved until an epoch has 16 steps."},
        {.key = "train.learning_rate", .label = "Learning rate", .defaultValue = 0.003, .paperValue = 0.001,
         .minValue = 1e-7, .maxValue = 1, .isApplicable = isNeural, .help = "The learning rate of Adam."},
        {.key = "train.weight_decay", .label = "L2 penalty", .defaultValue = 0.0, .minValue = 0, .maxValue = 1,
         .isApplicable = isNeural,
         .help = "The coupled L2 penalty on all weights, relative to the loss summed over a batch. For AdamW's "
                 "weight decay, use train.shrinkage."},
        {.key = "train.shrinkage", .label = "Weight decay (AdamW)", .gridName = "Shrinkage", .defaultValue = 0.3,
         .paperValue = 0.0, .minValue = 0, .maxValue = 1, .isApplicable = isNeural,
         .help = "Decoupled weight decay: each step multiplies every weight by 1 minus this value times the learning "
                 "rate."},
        {.key = "train.averaging", .label = "EMA decay", .gridName = "Weight averaging", .defaultValue = 0.8,
         .paperValue = 0.0, .minValue = 0, .maxValue = 0.99, .isApplicable = isNeural,
         .help = "The per-epoch decay of the exponential moving average (EMA) of the weights, which is the evaluated "
                 "model. 0 disables it."},
        {.key = "train.windows", .label = "Sliding windows", .gridName = "Long histories", .defaultValue = "all",
         .paperValue = "last", .choices = {"all", "last"},
         .help = "Train on all sliding windows of a history that exceeds model.max_length, or only on the last."},
        {.key = "train.epochs", .label = "Max epochs", .gridName = "Most epochs", .defaultValue = 200, .minValue = 1,
         .maxValue = 100000, .isApplicable = isNeural, .help = "The maximum number of training epochs."},
        {.key = "train.patience", .label = "Early stopping patience", .gridName = "Patience", .defaultValue = 10,
         .paperValue = 20, .minValue = 1, .maxValue = 100000, .isApplicable = isNeural,
         .help = "Stop after this many epochs without an improvement in validation NDCG@10."},
        {.key = "train.checkpoint_seconds", .label = "Checkpoint interval", .gridName = "Seconds between checkpoints",
         .defaultValue = 30, .minValue = 0, .maxValue = 86400, .isApplicable = isNeural,
         .help = "The minimum number of seconds between checkpoints. A cancelled or killed run resumes from its last "
                 "checkpoint."},
        {.key = "eval.protocol", .label = "Evaluation protocol", .gridName = "Primary protocol", .defaultValue = "full",
         .paperValue = "sampled", .choices = {"full", "sampled"},
         .help = "The NDCG@10 that early stopping and model selection use: full ranking, or sampled ranking with 100 "
                 "negatives."},
        {.key = "seed", .label = "Seed", .defaultValue = 1, .minValue = 0, .maxValue = 2147483647,
         .isApplicable = isSeedDependent,
         .help = "The random seed of the initial weights, batch order, negatives, dropout, and random or shuffled "
                 "reviews."},
        {.key = "device", .label = "Device", .defaultValue = "auto", .choices = {"auto", "cpu", "cuda"},
         .help = "auto uses a GPU if LibTorch finds one."},
        {.key = "threads", .label = "Threads", .defaultValue = 0, .minValue = 0, .maxValue = 1024,
         .help = "The number of threads per run. 0 divides the available cores among a study's parallel runs."},
    };
}
// clang-format on

}  // namespace

// With one negative, the validation NDCG improves slowly and noisily, so early stopping needs a higher patience.
const Json& getBceDefaults() {
    static const Json defaults{{"train.patience", 30}};
    return defaults;
}

const Strings& getTextFieldNames() {
    static const Strings names{"title", "description", "reviews"};
    return names;
}

const std::vector<SettingSpec>& getSettingsSchema() {
    static const SettingSpecList specs = [] {
        SettingSpecList allSpecs{{.key = "preset",
                                  .label = "Preset",
                                  .defaultValue = "recommended",
                                  .choices = {"recommended", "paper"},
                                  .help = "The defaults of the other settings: our own, or the paper's."}};
        for (const SettingSpecList& group : {makeFileSettingSpecs(), makeFilterSettingSpecs(), makeTextSettingSpecs(),
                                             makeModelSettingSpecs(), makeTrainingSettingSpecs()}) {
            allSpecs.insert(allSpecs.end(), group.begin(), group.end());
        }
        return allSpecs;
    }();
    return specs;
}

}  // namespace itsrec

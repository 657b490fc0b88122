add_library(itsrec_headers INTERFACE)
target_include_directories(itsrec_headers INTERFACE .)
target_include_directories(itsrec_headers SYSTEM INTERFACE "${XXHASH_INCLUDE_DIR}")
target_link_libraries(itsrec_headers INTERFACE nlohmann_json::nlohmann_json fmt::fmt Boost::headers Threads::Threads)
target_compile_definitions(itsrec_headers INTERFACE ITSREC_VERSION="${PROJECT_VERSION}")

itsrec_precompiled(precompiled_core precompiled_core.h itsrec_headers)
itsrec_precompiled(precompiled_torch precompiled_torch.h itsrec_headers torch)

# Libraries without LibTorch. .ci/check-dependencies verifies the includes against the same graph.
itsrec_library(util PRECOMPILED precompiled_core PUBLIC itsrec_headers PRIVATE CURL::libcurl OpenSSL::Crypto SQLiteCpp)
itsrec_library(config PRECOMPILED precompiled_core PUBLIC itsrec_util)
itsrec_library(data PRECOMPILED precompiled_core PUBLIC itsrec_config
  PRIVATE Arrow::arrow_shared Parquet::parquet_shared simdjson::simdjson LibArchive::LibArchive LibXml2::LibXml2 ICU::uc)
itsrec_library(eval PRECOMPILED precompiled_core PUBLIC itsrec_data)
itsrec_library(experiment PRECOMPILED precompiled_core PUBLIC itsrec_eval)
itsrec_library(store PRECOMPILED precompiled_core PUBLIC itsrec_experiment PRIVATE SQLiteCpp LibArchive::LibArchive)
itsrec_library(report PRECOMPILED precompiled_core PUBLIC itsrec_store PRIVATE "${XLSXWRITER_LIBRARY}")

# Libraries with LibTorch.
itsrec_library(ops PRECOMPILED precompiled_torch PUBLIC itsrec_util PRIVATE torch)
# Under the sanitizers' -Og the GEMM tiles would spill from the registers, which makes training too slow to test.
set_source_files_properties(ops/gemm.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
itsrec_library(features PRECOMPILED precompiled_torch PUBLIC itsrec_data itsrec_ops PRIVATE torch ICU::uc SQLiteCpp)
itsrec_library(models PRECOMPILED precompiled_torch PUBLIC itsrec_eval itsrec_ops PRIVATE torch)
itsrec_library(train PRECOMPILED precompiled_torch PUBLIC itsrec_models itsrec_experiment PRIVATE torch)
itsrec_library(runner PRECOMPILED precompiled_core PUBLIC itsrec_train itsrec_features itsrec_store)

itsrec_embed(itsrec_report report_style resources/report.css)
itsrec_embed(itsrec_data sample_words resources/sample_words.json)
itsrec_embed(itsrec_data amazon_catalogue resources/amazon_catalogue.json)

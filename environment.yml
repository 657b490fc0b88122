# The libraries that the distribution lacks, or has only in an outdated version. `./run` installs them into `.env/`.
name: itsrec
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.14.1=cpu_mkl*
  - libsqlite=3.54.1
  - sqlitecpp=3.3.3
  - nlohmann_json=3.12.0
  - libarrow=25.0.0=*cpu
  - libparquet=25.0.0
  - simdjson=4.6.11
  - libarchive=3.8.9
  - libxml2-devel=2.15.4
  - icu=78.3
  - libcurl=8.23.0
  - openssl=3.6.5
  - fmt=12.1.0
  - xxhash=0.8.3
  - cli11=2.7.2
  - libboost-headers=1.91.0

# shellcheck shell=bash
# Sourced by the scripts that run on PySpark. Puts it on the PATH, bound to loopback. The first use has
# micromamba install it from conda-forge into PYSPARK_ENV, with Jupyter and the Spark Connect client.
python_env=${PYSPARK_ENV:-${XDG_CACHE_HOME:-$HOME/.cache}/delta-layout/pyspark}
if [[ ! -x $python_env/bin/spark-submit ]]; then
  micromamba create -y -q -p "$python_env" --override-channels -c conda-forge \
    pyspark=4.1.2 nbclient ipykernel grpcio grpcio-status googleapis-common-protos zstandard
fi
export PATH=$python_env/bin:$PATH SPARK_LOCAL_IP=127.0.0.1

# Usage: layout_jars TARGET
# Prints the value for --jars: our jar in spark-ext's target folder, then Delta's.
layout_jars() {
  local ours=("$1"/delta-layout-spark-4.1_2.13-*[0-9T].jar)
  echo "${ours[0]},$(tr ':' '\n' <"$1/spark.classpath" | grep -E '/io/(delta|unitycatalog)/' | grep -v log4j | paste -sd, -)"
}

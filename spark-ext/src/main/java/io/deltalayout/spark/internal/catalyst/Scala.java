package io.deltalayout.spark.internal.catalyst;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.function.FailableRunnable;
import scala.Function0;
import scala.Option;
import scala.PartialFunction;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.immutable.List$;
import scala.collection.immutable.Map$;
import scala.runtime.AbstractFunction0;
import scala.runtime.AbstractPartialFunction;

/** Crosses between Java and Scala, using only what Scala 2.12 and 2.13 both have. */
public final class Scala {
  private Scala() {}

  public static <T> List<T> list(scala.collection.Iterable<? extends T> items) {
    List<T> list = new ArrayList<>();
    for (Iterator<? extends T> each = items.iterator(); each.hasNext(); ) {
      list.add(each.next());
    }
    return list;
  }

  public static <T> scala.collection.immutable.List<T> seq(Collection<? extends T> items) {
    List<T> list = new ArrayList<>(items);
    scala.collection.immutable.List<T> seq = List$.MODULE$.empty();
    for (int i = list.size() - 1; i >= 0; i--) {
      seq = seq.$colon$colon(list.get(i));
    }
    return seq;
  }

  public static <T> Stream<T> stream(scala.collection.Iterable<T> items) {
    return Scala.<T>list(items).stream();
  }

  @SafeVarargs
  @SuppressWarnings("varargs") // The array is only read.
  public static <T> scala.collection.immutable.List<T> seqOf(T... items) {
    return seq(Arrays.asList(items));
  }

  public static <K, V> scala.collection.immutable.Map<K, V> emptyMap() {
    return Map$.MODULE$.empty();
  }

  public static <T> scala.collection.immutable.List<T> emptySeq() {
    return List$.MODULE$.empty();
  }

  /** Keeps null values, which partition values have. */
  public static <K, V> Map<K, V> javaMap(scala.collection.Map<K, V> map) {
    Map<K, V> copy = new LinkedHashMap<>();
    for (Iterator<Tuple2<K, V>> each = map.iterator(); each.hasNext(); ) {
      Tuple2<K, V> entry = each.next();
      copy.put(entry._1(), entry._2());
    }
    return copy;
  }

  @SuppressWarnings("unchecked") // Java sees only the erased result of Scala's higher-kinded Map.
  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> map) {
    scala.collection.immutable.Map<K, V> copy = Map$.MODULE$.empty();
    for (Map.Entry<K, V> entry : map.entrySet()) {
      copy = copy.updated(entry.getKey(), entry.getValue());
    }
    return copy;
  }

  public static <T> Optional<T> optional(Option<T> option) {
    return option.isDefined() ? Optional.ofNullable(option.get()) : Optional.empty();
  }

  /** Runs Scala code, whose exceptions only Java thinks of as checked, and lets them through. */
  public static <T> T unchecked(Callable<T> code) {
    try {
      return code.call();
    } catch (Exception e) {
      return ExceptionUtils.rethrow(e);
    }
  }

  public static void run(FailableRunnable<?> code) {
    try {
      code.run();
    } catch (Throwable e) {
      ExceptionUtils.rethrow(e);
    }
  }

  /** A by-name argument. */
  public static <T> Function0<T> thunk(Supplier<T> supplier) {
    return new AbstractFunction0<>() {
      @Override
      public T apply() {
        return supplier.get();
      }
    };
  }

  /** The argument of Catalyst's {@code transform} methods; return a node to leave it as it is. */
  public static <A, B> PartialFunction<A, B> total(Function<A, B> function) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(A node) {
        return true;
      }

      @Override
      public B apply(A node) {
        return function.apply(node);
      }
    };
  }
}

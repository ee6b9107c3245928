package io.deltalayout.spark.internal.catalyst;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.reflect.MethodUtils;

/**
 * Scala's named and default arguments, for Java. Spark's plan nodes gain fields from version to
 * version, and this way each keeps its value or its default without our code naming it.
 */
public final class CaseClasses {
  private CaseClasses() {}

  /** Scala's {@code node.copy(name = value, ...)}. */
  @SuppressWarnings("unchecked") // getClass() is declared to return the erased type.
  public static <T> T copy(T node, Map<String, Object> changes) {
    return convert(node, (Class<T>) node.getClass(), changes);
  }

  public static <T> T create(Class<T> type, Map<String, Object> arguments) {
    return convert(new Object(), type, arguments);
  }

  /** Takes each argument from {@code changes}, else from the field of that name in {@code like}. */
  public static <T> T convert(Object like, Class<T> type, Map<String, Object> changes) {
    Constructor<?> primary =
        Collections.max(
            List.of(type.getConstructors()),
            Comparator.comparingInt(Constructor::getParameterCount));
    List<String> names = Arrays.stream(primary.getParameters()).map(Parameter::getName).toList();
    if (!names.containsAll(changes.keySet())) {
      throw new IllegalArgumentException(
          "%s takes %s, not %s".formatted(type.getName(), names, changes.keySet()));
    }
    return Scala.unchecked(
        () -> {
          Object[] arguments = new Object[names.size()];
          for (int i = 0; i < arguments.length; i++) {
            Method field = MethodUtils.getAccessibleMethod(like.getClass(), names.get(i));
            arguments[i] =
                changes.containsKey(names.get(i))
                    ? changes.get(names.get(i))
                    : field == null ? defaultOf(type, primary, i) : field.invoke(like);
          }
          return type.cast(primary.newInstance(arguments));
        });
  }

  /** A flag that declares no default is off. */
  private static Object defaultOf(Class<?> type, Constructor<?> primary, int position)
      throws ReflectiveOperationException {
    String name = "$lessinit$greater$default$" + (position + 1);
    boolean undeclaredFlag =
        primary.getParameterTypes()[position] == boolean.class
            && MethodUtils.getAccessibleMethod(type, name) == null;
    return undeclaredFlag ? false : type.getMethod(name).invoke(null);
  }
}

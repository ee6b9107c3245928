package io.deltalayout.spark.internal.portable;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import org.apache.spark.sql.SparkSession;

/** Loads all our classes afresh, as on Databricks: for them Delta's internals do not exist. */
final class WithoutInternals extends ClassLoader {
  WithoutInternals() {
    super(WithoutInternals.class.getClassLoader());
  }

  /** Runs a static method of a class that is loaded this way. */
  void run(Class<?> owner, String method, SparkSession spark) throws Throwable {
    java.lang.reflect.Method found =
        loadClass(owner.getName()).getDeclaredMethod(method, SparkSession.class);
    found.setAccessible(true);
    try {
      found.invoke(null, spark);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    if (name.startsWith("org.apache.spark.sql.delta.") || name.startsWith("io.delta.sql.")) {
      throw new ClassNotFoundException(name);
    } else if (!name.startsWith("io.deltalayout.")) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    return loaded == null ? findClass(name) : loaded;
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (file == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = file.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}

package io.deltalayout.stores;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Counts what S3A's clients send and receive for data files, and can play a refusing store. */
public final class S3Traffic implements ExecutionInterceptor {
  private static final Map<String, Integer> REQUESTS = new ConcurrentHashMap<>();
  private static final AtomicLong BYTES = new AtomicLong();
  private static volatile boolean refusesCopies;

  /** What the last copy of a whole object asked to be done with its source's tags. */
  static volatile String taggingDirective = "";

  /**
   * What some work cost.
   *
   * @param requests by S3's name for them
   * @param bytes that passed through the client, in either direction
   */
  record Counts(Map<String, Integer> requests, long bytes) {}

  static Counts of(Runnable work) {
    REQUESTS.clear();
    BYTES.set(0);
    work.run();
    return new Counts(Map.copyOf(REQUESTS), BYTES.get());
  }

  static Counts whileRefusingCopies(Runnable work) {
    refusesCopies = true;
    try {
      return of(work);
    } finally {
      refusesCopies = false;
    }
  }

  @Override
  public void beforeTransmission(Context.BeforeTransmission context, ExecutionAttributes unused) {
    if (context.request() instanceof CopyObjectRequest copy
        && copy.destinationKey().endsWith(".c000.parquet")) {
      taggingDirective = String.valueOf(copy.taggingDirectiveAsString());
    }
    if (refusesCopies && name(context.request()).contains("Copy")) {
      throw S3Exception.builder().statusCode(403).message("Copies are not allowed").build();
    }
  }

  @Override
  public void afterExecution(Context.AfterExecution context, ExecutionAttributes unused) {
    String path = context.httpRequest().encodedPath();
    if (path.endsWith(".parquet") && !path.contains("_delta_log")) {
      REQUESTS.merge(name(context.request()), 1, Integer::sum);
      if (context.response() instanceof GetObjectResponse download) {
        BYTES.addAndGet(download.contentLength());
      } else if (name(context.request()).matches("PutObject|UploadPart")) {
        BYTES.addAndGet(context.requestBody().orElseThrow().optionalContentLength().orElseThrow());
      }
    }
  }

  private static String name(SdkRequest request) {
    return request.getClass().getSimpleName().replace("Request", "");
  }
}

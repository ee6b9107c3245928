package io.deltalayout.storage;

import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.s3a.Constants;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.apache.hadoop.fs.s3a.S3AInternals;
import org.apache.hadoop.fs.store.audit.AuditSpan;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.TaggingDirective;

/**
 * Has S3 copy an object within the store, through the target's own S3A client and so with its
 * credentials, encryption and multipart settings. Loading this class needs S3A.
 */
final class S3Copy {
  private static final Logger LOG = LoggerFactory.getLogger(S3Copy.class);

  private S3Copy() {}

  /**
   * False if the store refuses, as it does when the target's credentials cannot read the source, or
   * if that is shorter than {@code bytes}.
   */
  static boolean tryCopy(
      FileSystem sourceFiles, Path source, long bytes, FileSystem targetFiles, Path target)
      throws IOException {
    S3AFileSystem from = (S3AFileSystem) sourceFiles;
    S3AFileSystem to = (S3AFileSystem) targetFiles;
    // Only a client can decrypt such an object, or encrypt one.
    if (from.isCSEEnabled() || to.isCSEEnabled()) {
      return false;
    }
    HeadObjectResponse object = from.getS3AInternals().getObjectMetadata(source);
    if (object.contentLength() < bytes) {
      return false;
    }
    try (AuditSpan unused = to.createSpan("copy", source.toString(), target.toString())) {
      // With no header of the source, the copy takes the target's key and not the source's.
      CopyObjectRequest.Builder request =
          to.getRequestFactory()
              .newCopyObjectRequestBuilder(
                  from.pathToKey(source),
                  to.pathToKey(target),
                  HeadObjectResponse.builder().build())
              .sourceBucket(from.getBucket())
              // A staging table's tags may have a lifecycle rule delete the copy.
              .taggingDirective(TaggingDirective.REPLACE)
              // The target's endpoint may have a bucket of that name that is not the source's.
              .copySourceIfMatch(object.eTag());
      Optional.ofNullable(to.getConf().getTrimmed(Constants.STORAGE_CLASS))
          .filter(name -> !name.isEmpty())
          .ifPresent(name -> request.storageClass(name.toUpperCase(Locale.ROOT)));
      send(to, request.build(), object.contentLength());
      return true;
    } catch (SdkException | CompletionException refused) {
      LOG.info(
          "S3 did not copy {} to {}, so its bytes will be: {}", source, target, refused.toString());
      return false;
    }
  }

  private static void send(S3AFileSystem to, CopyObjectRequest request, long bytes)
      throws IOException {
    S3AInternals s3 = to.getS3AInternals();
    long multipartBytes =
        to.getConf()
            .getLongBytes(
                Constants.MIN_MULTIPART_THRESHOLD, Constants.DEFAULT_MIN_MULTIPART_THRESHOLD);
    if (s3.isMultipartCopyEnabled() && bytes >= multipartBytes) {
      s3.getStore()
          .getOrCreateTransferManager()
          .copy(copy -> copy.copyObjectRequest(request))
          .completionFuture()
          .join();
    } else {
      s3.getAmazonS3Client("server-side copy").copyObject(request);
    }
  }
}

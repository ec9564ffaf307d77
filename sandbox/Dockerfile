# The base system under Docker, which agent-fix builds on first use. Under bubblewrap the same stages run.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}
USER root
ARG APT_SOURCES CONDA_CHANNEL PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST PIP_CERT SSL_CERT_FILE
ARG DEBIAN_FRONTEND=noninteractive
# The job's user owns every file, which is what lets sudo work without any privilege.
ARG HAND_OVER="find / -xdev -mindepth 1 ! -user 1000 ! -path /etc/hosts ! -path /etc/hostname ! -path /etc/resolv.conf \
  ! -path /proc ! -path /sys -exec chown --no-dereference 1000:1000 {} +"
COPY certificates.pem /tmp/.agent-fix/

COPY system/1-packages /tmp/1-packages
RUN bash /tmp/1-packages/install.sh && $HAND_OVER
COPY system/2-runtime /tmp/2-runtime
RUN bash /tmp/2-runtime/install.sh && $HAND_OVER
COPY system/3-settings /tmp/3-settings
RUN bash /tmp/3-settings/install.sh && find /tmp -mindepth 1 -delete && $HAND_OVER
COPY guest /.agent-fix/guest

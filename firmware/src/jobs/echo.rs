//! The job that checks a link.

/// Answers each request with its own bytes, the first four replaced by a count of the requests.
#[derive(Default)]
pub(crate) struct EchoJob {
    requests: u32,
}

impl EchoJob {
    pub(crate) fn handle(&mut self, request: &[u8], reply: &mut [u8]) -> postcard::Result<usize> {
        let reply = reply.get_mut(..request.len()).ok_or(postcard::Error::SerializeBufferFull)?;
        reply.copy_from_slice(request);
        self.requests = self.requests.wrapping_add(1);
        *reply.first_chunk_mut().ok_or(postcard::Error::DeserializeUnexpectedEnd)? =
            self.requests.to_le_bytes();
        Ok(reply.len())
    }
}
